"""The systems of Baly et al. 2018 and of Masood and Aker 2018. No default model uses them."""
