"""The phrases that people wrap round a claim, as patterns over normalised words.

Apostrophes are left out, and a letter that is drawn out (عااااجل) counts once.
"""

import re

from stancehouse.text.normalise import normalise


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(normalise(pattern) for pattern in patterns))


_CROWD = (
    r"(?:guys|folks|every(?:one|body)|all|yall|people|friends?|brothers?|sisters?|family|fam|mums"
    r"|moms|parents|ladies|gentlemen|lads|bro|mate|neighbou?rs|colleagues|members|group|there)"
)
_GREETING = (
    r"(?:hi|hello|hey|hiya|greetings|good (?:morning|evening|afternoon|night|day)|salaa?ms?"
    r"|(?:as+[ -]?)?salaa?m[ou]?[ -]?(?:o )?[aw]*l[ae][iy]kum|peace be upon you|blessed friday"
    r"|happy (?:friday|eid)|(?:jumm?[ua]+h?|eid|ramadan) (?:mubarak|kareem))"
)
_ALARM = (
    r"(?:(?:very|most|really|extremely|super|top) )?(?:urgent|important|breaking|attention"
    r"|alert|warning|caution|beware|shocking|news ?flash)"
    r"(?: (?:news|notice|message|alert|warning|update|announcement|info|information))?"
)
_ARABIC_ALARM = (
    r"(?:(?:خبر|نبأ|تنبيه|تحذير|تنويه|إعلان|بيان|رسالة|نداء) )?"
    r"(?:عاجلة?|هامة?|مهمة?|خطيرة?|ضروري)(?: (?:جدا|للغاية|أوي|كتير|بزاف|برشا|الآن|للجميع))*"
)
_ARABIC_CROWD = (
    r"(?:جماعة(?: الخير)?|جماعه|ناس|شباب|عالم|إخوان\w*|إخوة|إخوتي|أخوات\w*|أخي|خوت\w*|خاوتي|الخاوة"
    r"|الخوت|خويا|جدعان|رجالة|بنات|صبايا|أمهات|ماميز|نشامى|ولد|ولاد|عيال|ربع|الربع|زول|زلمة|معودين"
    r"|حبايب\w*|أحبة|أحبتي|أحباب\w*|أصدقا\w*|أ?صحابي?|أهلنا|أهل الخير|مسلمين|عرب|قوم|بشر|خلق|عم"
    r"|حلوين|غاليين|طيبين|الناس|الإخوة|الأصدقاء|السادة|الأحبة|المواطنون)"
)
_PIOUS = (
    r"سبحان الله(?: العظيم| وبحمده)*|الحمد ?لله(?: رب العالمين| على كل حال)?|الله أكبر"
    r"|لا حول ولا قوة إلا بالله(?: العلي العظيم)?|إنا لله و ?إنا إليه راجعون|لا إله إلا الله"
    r"|حسب(?:نا|ي) الله(?: و ?نعم الوكيل)?|أستغفر الله(?: العظيم)?|ما ?شاء ?الله|تبارك الله"
    r"|بسم الله(?: الرحمن الرحيم)?|أعوذ بالله|والعياذ بالله|يا ?(?:لطيف|ساتر|إلهي|حرام|لهوي|ويلي)"
    r"|يا ?(?:الله|ربي?)(?: (?:سترك|استر|لطفك|رحمتك|الطف))?|الله المستعان|والله العظيم|أقسم بالله"
    r"|(?:الله|ربنا|ربي) ي(?:ستر|حفظ|حمي|رحم|عين|لطف|جير|خلي|هدي|فرج|شفي)(?:نا|كم|هم|ها|ه|و|ا)?"
)
_ARABIC_GREETING = (
    r"(?:ال)?سلام عليكم(?: و ?رحمة الله(?: تعالى)?)?(?: و ?بركاته)?"
    r"|(?:صباح|مساء?) (?:الخير(?:ات)?|النور|الورد|الفل)|(?:صبحكم|مساكم) الله بالخير|مرحبا|عسلامة"
    r"|أسعد الله (?:صباحكم|مساءكم|أوقاتكم)(?: بكل خير)?|جمعة (?:مباركة|طيبة)|تحية طيبة(?: وبعد)?"
)
_FORWARDED = (
    r"forwarded (?:many times|as received|message)|fwd|copied and pasted|sent as received"
    r"|(?:تمت إعادة توجيهها?|أعيد توجيهها?|معاد توجيهها?|رسالة محولة|محولة)"
    r" (?:عدة مرات|مرات (?:عديدة|كثيرة|عدة)|كثيرا)|كما (?:وصلني|وصلتني|وردني)|منقول للفائدة"
)
_IS_IT_TRUE = (
    r"is (?:this|that|it) (?:really |actually |even )?"
    r"(?:true|real|right|correct|legit|fake|for real|confirmed)"
    r"(?: or (?:not|fake|fake news|false|a \w+))?"
    r"|(?:can|could) (?:any|some)(?:one|body) (?:confirm|verify|check)(?: this| it)?"
)
_THIS_TALK = (
    r"(?:(?:هذا|هاد|هاذ) )?(?:ه?الكلام|ه?الخبر|ه?الحكي|هذا|هاد|هادشي|ده|دا)(?: ده| دا| هذا)?"
)
_TRUE = r"(?:صحيح|صح|حقيقي|مزبوط|مظبوط|مضبوط|صدق|صدك|صج|بصح|بجد|عنجد|أكيد)"
_OR_NOT = r"(?:ولا|أم|أو|لو) (?:لا|لأ|كذب|كدب|إشاعة|شائعة|غلط|إيه)"
_PLEASE = r"(?:please|pls|plz|kindly)"
_ARABIC_PLEASE = r"(?:أرجو|نرجو|يرجى|الرجاء|برجاء|رجاء|ياريت|يا ريت)"
_ARABIC_SHARE = (
    r"(?:[اآ]نشر|انشور|بارطاجي?|بارتاجي?|برتاجي?|برطاجي?)(?:وا?|ي)?(?:ها|ه)?"
    r"|(?:شير|عمم)(?:وا|وها|وه)"
)
_ARABIC_SEND = (
    r"(?:ابعت|ابعث|أرسل|بعت|دز|طرش|صيفط|مرر|وصل|شارك|شير|حول|وزع)(?:وها|وه|ها|يها)"
    r"|(?:ابعت|ابعث|دز|صيفط|شارك|مرر|أرسل)وا?|شير|شارك|ري?تويت|فور?وو?رد"
    r"|ا?عمو?لوا? (?:شير|فور?وو?رد|مشاركة|ري?تويت)"
)
_MESSAGE = r"(?:(?:هذه|هذا) )?ه?ال(?:خبر|رسالة|منشور|بوست|معلومة|كلام|فيديو)(?: دي| ده)?"
_ARABIC_REACH = r"على أوسع نطاق|للجميع|للكل|بسرعة|فورا|للأهمية|ولك(?:م)? الأجر|تؤجروا?|تؤجر"
_WHOM = (
    r"(?:every(?:one|body)|any(?:one|body)|others|people|them|all|the (?:parents|others|groups?)"
    r"|(?:all )?your \w+)"
)
_ARABIC_WHOM = (
    r"(?:ال|لل)(?:ناس|عالم|كل|جميع|أهالي)|ل?(?:كل|أي) (?:حدا?|واحد|من|اللي)|\w+ك[من]|ل?غيرك"
)
_TELL = (
    rf"(?:{_PLEASE} )?(?:(?:tell|warn|inform|alert|remind|reassure) {_WHOM}|let {_WHOM} know"
    rf"|(?:share|send|forward)(?: this| it)? (?:with|to) {_WHOM})"
)
_LISTEN = r"(?:الحقوا?|انتبهوا?|اسمعوا?|شوفوا?|احذروا|(?:ديروا|ردوا|خلوا) بالكم)"
_ARABIC_TELL = rf"(?:نبه|حذر|بلغ|خبر|قول|احك|علم|فرح|طمن)وا? (?:{_ARABIC_WHOM})"

# Chatter even with no punctuation between it and the claim that follows.
OPENERS = _any_of(
    rf"{_GREETING} (?:to )?(?:all|every(?:one|body)|guys|folks|friends)(?: of you)?",
    rf"omg|wow|fyi|wallahi?|subhan ?allah|alhamdulillah|oh my god|{_PLEASE} (?:share|forward|rt)",
    rf"dear (?:all|friends)|{_FORWARDED}|{_PIOUS}|{_ARABIC_GREETING}",
    rf"(?:يا ?|أيها ){_ARABIC_CROWD}",
    r"و?(?:خبر )?عاجل(?: جدا)*|و?(?:هام|خطير)(?: جدا)+|هام|وهام|للأهمية",
    rf"انشروا|انشروها|انشر تؤجر|{_ARABIC_PLEASE} (?:النشر|التعميم)|بالله عليكم?|تخيلوا|تكفون",
    rf"{_LISTEN} يا ?{_ARABIC_CROWD}|يا ?{_ARABIC_CROWD} {_LISTEN}",
    r"انشر(?:وا|ها|وها)? (?:بسرعة(?: قبل الحذف)?|قبل الحذف)",
    rf"{_PLEASE} (?:be aware|be advised|note)(?: that)?|you wont believe this",
    rf"{_TELL} that|{_ARABIC_TELL} ب?[إأ]ن[وه]?|ادعوا? ?لهم",
)
# Chatter when a sentence plainly starts after it: "Guys the port…", but not "Guys who smoke…".
WEAK_OPENERS = _any_of(
    rf"{_GREETING}|{_ALARM}|{_TELL}|guys|folks|just in|heads up|i swear(?: to god)?"
)
SENTENCE_START = _any_of(r"the|an?|i|they|we|my|our|there|theyre|theyve|did|guys|folks|please")
# After an opener, these show that it is the subject or the start of a title.
CONTINUES_OPENER = _any_of(
    r"is|was|has|of|with|to|this|it|and|that|هي|هو|تعني|عبارة|جملة|كلمة|يا|على|الذي|برنامج"
)
# Chatter even with no punctuation between it and the claim that it follows.
CLOSERS = _any_of(
    rf"{_PLEASE} (?:share|forward|retweet|rt|repost|spread|confirm|pray for \w+)(?: (?:this|it))?"
    r"(?: (?:widely|now|asap|(?:with|to) (?:all|everyone|(?:all )?your \w+(?: and \w+)?)))?",
    rf"(?:share|forward) {_PLEASE}|share (?:this |it )?(?:with everyone|before its deleted)",
    rf"omg|lol|{_IS_IT_TRUE}|{_FORWARDED}|{_PIOUS}|(?:يا ?){_ARABIC_CROWD}|منقول",
    rf"و?(?:انشرو(?:ا|ها|ه)?|انشرها|شيرو(?:ا|ها)|بارطاجيو)(?: {_MESSAGE})?"
    rf"(?: (?:{_ARABIC_REACH}))?",
    rf"انشر (?:{_ARABIC_REACH})|{_ARABIC_PLEASE} (?:النشر|التعميم)(?: (?:{_ARABIC_REACH}))?",
    rf"هل {_THIS_TALK} {_TRUE}|{_TRUE} {_OR_NOT}|والله أعلم|تكفون|بالله عليكم|ادعولهم|ادعوا لهم",
    r"(?:ابعت|ابعث|دز|طرش|صيفط)وها|شير (?:بسرعة|في الخير)|يا ?ريت (?:الكل ي|ت)(?:شير|نشر)(?:وا?)?",
    rf"حدا? [يب]عرف {_THIS_TALK} {_TRUE}|والله على ما أقول شهيد|جزاكم الله (?:كل )?خيرا?",
)
# Before a closer, these show that the claim quotes it or is about it.
INTRODUCES_CLOSER = _any_of(
    r"sa(?:id|ys?|ying)|shout\w*|chant\w*|wr[io]te\w*|tweeted|asked|words?|phrase|to|of|the|and"
    r"|و?[يت]?(?:قال|قول|هتف|صرخ|ردد|كتب|صاح|غرد|نطق)\w*|قائل\w*|مردد\w*|[بل]?(?:عبارة|كلمة|جملة)"
    r"|شعار|هتاف|بهتاف|أغنية|فيلم|مسلسل|برنامج|حملة|عليها?|غير|مال|خبر|نص|من|في|عن|على"
)
# A few words after one of these, an exclamation is what a crowd cried.
CRIES = _any_of(r"(?:shout|chant|yell|scream)\w*|و?[يت]?(?:هتف|صرخ|ردد|صاح)\w*")
# After a mere comma, these describe the claim's subject: "safe, cheap, important".
ADJECTIVES = _any_of(rf"{_ALARM}|{_ARABIC_ALARM}|incredible|unbelievable|shared|copied|received")
# A clause made of nothing but these, and the phrases above, is chatter.
PHRASES = _any_of(
    rf"(?:{_GREETING}|morning|evening|dear|dearest|my|my dear|ok|okay|listen|look|to) {_CROWD}",
    rf"{_PLEASE}|{_ALARM}|forwarded|fw|copied|shared|received|as received|thanks?(?: you)?|amen",
    r"(?:good|great|bad|sad|lovely|big|huge|happy|terrible|wonderful|amazing) news|finally|urgently"
    r"|unbelievable|incredible|shame(?: on (?:them|you|him|her))?|so sad|imagine|wtf|rip|congrats"
    r"|congratulations|rejoice|bravo|about time|at last|serves? (?:him|her|them) right|seriously"
    r"|what a (?:shame|disgrace|disaster|tragedy|joke|scandal|world)|(?:this is )?(?:not a|no) joke"
    r"|(?:quick|a|one) question|must (?:read|watch|share|see)|read (?:this|carefully)|wake up"
    r"|watch out|look out|be (?:careful|warned|aware|quick|safe)|take care|stay (?:safe|alert|home)"
    r"|hurry(?: up)?|get ready|listen(?: up)?|look at this|check this out|i beg you|(?:ha){2,}h?"
    r"|(?:did|have) you (?:hear|heard|see|seen)(?: this| the news)?|can you believe (?:it|this)"
    r"|dont (?:miss|ignore) (?:it|this)(?: message)?|dont (?:stay|be|keep) (?:silent|quiet)"
    r"|(?:oh )?(?:my|dear) (?:god|lord|goodness)|oh (?:god|no|my)|(?:thank|praise|praise be to"
    r"|glory(?: be)? to) (?:god|allah|the lord)|(?:masha|insha)[ ']?a?llah|allahu akbar|ya allah"
    r"|astaghfirullah|god (?:willing|forbid|is great|is enough for us)|for gods sake"
    r"|(?:may )?(?:god|allah|lord) (?:help|protect|save|bless|forgive|keep|have mercy(?: on)?)"
    r"(?: (?:us|them|you|him|her|everyone))?(?: all)?(?: safe)?|(?:may \w+ )?rest in peace"
    r"|true or (?:not|false|fake)|real or fake|really|any truth (?:to|in) (?:this|it)|confirm"
    r"|(?:does )?any(?:one|body) (?:know|confirm)(?: if (?:this is|its) true)?|is it so"
    r"|(?:verify|check|fact[ -]?check|confirm) this|get the word out|careful|well done"
    r"|(?:spread|share) the (?:word|news|joy|truth|message)|watch yourselves|stand (?:by|with) them"
    r"|congratulations to (?:us|all)|for the reward|for (?:him|her|them)",
    r"(?:share|forward|retweet|rt|repost|spread|circulate|send|pass|copy and paste|pray)"
    r"(?: (?:it|this|this (?:message|post|news)))?"
    r"(?: (?:on|along|around|widely|now|fast|quickly|asap|immediately|everywhere|max))*",
    rf"{_ARABIC_ALARM}|تنبيه|تحذير|تنويه|للعلم|للنشر|للتعميم|حصري|فضيحة|كارثة|مصيبة|صدمة|بشارة"
    r"|بشرى(?: سارة)?|أبشروا|مبروك|ألف مبروك|أخيرا|حشومة|عيب|معقولة?|سؤال|شكرا|آمين|للأسف|ه{1,2}"
    r"|(?:خبر|خبار|أخبار) (?:يفرح|بفرح|حلوة?|زوينة?|سار|حزين|مؤسف|صادم)|خوش خبر|[يب]ستاهل\w*"
    r"|مش هزار|مو مزح|سمعتوا?(?: الخبر| آخر خبر)?|شفتوا?|شوفوا?(?: هاي| هذا| ده)?|اسمعوا?|الحقوا"
    r"|انتبهوا?|احذروا?|حذاري?|(?:ديروا?|ردوا?|خلوا|خلي|خدوا) بالك[من]?|أمانة(?: عليكم?)?|بالله"
    r"|والله|رجاء|أرجوكم|لو سمحتوا?|من فضلكم|بليز|عافاكم|إن ?شاء ?الله|جزاكم الله (?:كل )?خيرا?"
    r"|بارك الله فيكم|ربنا ستر|سلام|السلام|هاي|هلا|أهلا(?: وسهلا)?|للكل|للجميع|جميعا|رمضان كريم"
    r"|عيد مبارك|تمت إعادة (?:التوجيه|توجيهها?)|(?:رسالة )?(?:محولة|معاد توجيهها)"
    r"|منقول(?: للأمانة)?|دريتوا?|عرفتوا?|تصدقوا?|تخيل"
    r"|خاوتي|خوتي|الخوت|إخواني|أخواتي|إخوتي|أحبتي|أعزائي|أصدقائي|الكرام|الأعزاء|يمعودين|أ صحابي"
    r"|(?:لا|ما) ?تسكتو(?:ا|ش)?|(?:صار|جا) وقتها|(?:يا|آ) (?:أهل|ناس|شعب) \w+"
    r"|يعطي(?:ه|ها|هم|كم) (?:الصحة|العافية)|مبروك علينا|وصلوا? الصوت|برشا|بزاف|فضلا|عفية",
    rf"(?:هل |واش |هو )?(?:{_THIS_TALK} {_TRUE}|{_TRUE}(?: {_THIS_TALK})?)(?: {_OR_NOT})?",
    rf"ما (?:مدى )?(?:صحة|حقيقة) {_THIS_TALK}",
    r"(?:حد|حدا|أحد|مين|من) [يب](?:أكد|ؤكد|عرف)(?: ?لنا| ?لي)?",
    rf"(?:{_ARABIC_SHARE}|{_ARABIC_SEND})(?: {_MESSAGE})?|{_ARABIC_REACH}",
    rf"{_ARABIC_PLEASE} (?:النشر|التعميم|المشاركة|التأكد|التحقق|التأكيد|الإفادة"
    r"|الانتباه|الحذر|الدعاء)",
    r"المشاركة|التعميم|جدا|(?:ممكن|لو سمحتوا?) (?:تتأكد|تأكد|تتحقق)وا?(?: لي| لنا)?",
    rf"(?:وصلني|وصلتني|جاني|جاتني|وردني) {_MESSAGE}|هل هو {_TRUE}",
    rf"(?:{_ALARM}|message) (?:(?:for|to) )?(?:all )?(?:{_CROWD}|residents|citizens|students)",
    r"(?:i )?hope (?:you are|youre|everyone is)(?: all)?(?: doing)? (?:well|ok|safe|fine)"
    r"|read|(?:can|could) you (?:please )?(?:check|verify|confirm)(?: this| it)?"
    r"|(?:my|a) \w+ (?:just )?sent me this|(?:i )?(?:just )?(?:got|received) this(?: message)?"
    r"|dont keep (?:it|this) to yourself",
)
# An address only beside a comma at either end, and never in a list: "Parents, pupils and staff…".
BARE_ADDRESS = _any_of(
    r"every(?:one|body)|people|friends|brothers(?: and sisters)?|sisters|mums|moms|parents|bro"
    r"|girls|ladies(?: and gentlemen)?|lads|شباب|جماعة|بنات|صبايا"
)
# How a plea starts. The rest of its clause goes with it.
PLEAS = _any_of(
    rf"(?:(?:{_PLEASE}|so|and|now) )*(?:"
    r"(?:share|forward|send|spread|pass|retweet|repost|circulate)"
    r"(?: (?:it|this|this (?:message|post|news)))?(?: (?:on|widely|now))?"
    r" (?:with|to|before|so|if|as (?:wide|widely|much|far|fast)|in (?:all|your|the groups|every)"
    r"|and (?:earn|save|warn|tell|let|get))"
    rf"|{_TELL}|pray for"
    r"|(?:check|check on|look after|protect|lock) your|dont let (?:this|it)(?: message)? stop"
    r"|make (?:it|this|him|her) (?:go viral|viral|famous)|save this (?:post|message)"
    r"|keep them in your|say (?:masha|subhan) ?allah|you (?:might|could|may) save a life"
    r"|the media wont (?:tell|show) you|share it yourself)",
    rf"(?:(?:{_ARABIC_PLEASE}|أمانة(?: عليكم?)?|تكفون|بالله عليكم) )?و?(?:"
    rf"(?:{_ARABIC_SHARE}|{_ARABIC_SEND}|تنشرو?ها)(?: {_MESSAGE})?"
    r" (?:قبل (?:ما|لا|أن|الحذف|حذف\w*)|عشان|علشان|خلي?|باش|حتى ي\w+|ليصل|لتصل|لتعم"
    r"|لكل|لأي|لغيرك\w*"
    r"|للناس|لعشرة|لأكبر|ل\w+ك[من]|على (?:قد|أوسع)"
    r"|مع (?:الجميع|\w+كم?)|في كل|(?:في |بال|بكل )\w*روبات)"
    r"|(?:انشروا|(?:انشر|ابعت|ابعث|دز|طرش|صيفط)و?ها) (?:ل|في|ب)\w*"
    r"|خل(?:وا|ي) (?:الناس|الكل|الأهالي) [يت]\w+"
    rf"|{_ARABIC_TELL}"
    r"|ادعوا? ?ل(?:هم|ها|ه|نا)|ادعي ?لهم|دعواتكم|اللهم|لا تنسوا"
    r"|(?:قول|قولوا?|احكوا) (?:ما شاء|سبحان)"
    r"|(?:لا|ما) (?:تخلي?|تجعل|تدع|توقف)\w*(?: الرسالة)?(?: (?:توقف|تقف))? عندك\w*"
    r"|(?:انتبهوا|اطمنوا|(?:ديروا|ردوا|خلوا) بالكم)(?: على| من)? \w+ك[من]"
    r"|(?:الله|ربنا|ربي) ي(?:ستر|حفظ|حمي|رحم|عين|لطف|شفي|صبر|نتقم|جزي|كون)\w*"
    r"|حسب(?:نا|ي) الله)",
)
# A plea that goes on to state the claim.
PLEA_WITH_CLAIM = _any_of(
    rf"(?:{_TELL} (?:that|the|an?|they|there)|{_ARABIC_TELL} (?:ب?[إأ]ن[وه]?|ال(?!لي )\w+))"
    r" \w+ \w"
)
# Words by which the sender speaks of themselves.
FIRST_PERSON = _any_of(
    r"i|im|ive|my|أنا|آني|راني|عندي|بدي|أبغى|خويا|أخوي|أخويا|أختي|ابني|ولدي|بنتي|عمي|أهلي|أمي"
)
# How a question starts that asks for more than yes or no.
OPEN_QUESTIONS = _any_of(
    r"who|whos|whod|what|whats|when|where|wheres|why|how|which"
    r"|و?(?:لماذا|ماذا|كيف|أين|متى|كم|من|ما|ليش|ليه|لويش|علاش|وين|فين|شو|إيش|إيه|شنو|وش|شلون|إزاي"
    r"|كيفاش|مين|منو|شكون|إمتى|إيمتى|وقتاش|قديش|شحال|كام|بكام)"
)
# These make a question an open one wherever they stand in it: "المطار هيفتح إمتى؟".
OPEN_ANYWHERE = _any_of(
    r"who|whom|whose|what|when|where|why|how|which"
    r"|[وبل]?(?:لماذا|ماذا|كيف|أين|متى|كم|أي|أم|ليش|ليه|علاش|وين|فين|منين|شو|إيش|إيه|شنو|وش|شلون"
    r"|إزاي|كيفاش|مين|منو|شكون|إمتى|إيمتى|وقتاش|فوقاش|قديش|قداش|شحال|شكد|كام)"
)
# Here ما means "not", and من "from".
NEGATIVE_START = _any_of(r"ما (?:في|فيه|عاد|رح|راح|بقى|\w+ش)|من (?:بكر[ةا]|اليوم|الغد|أول|يوم|شهر)")
YES_OR_NO_QUESTIONS = _any_of(r"is|are|was|were|do|does|did|has|have|had|will|can|could|هل")
