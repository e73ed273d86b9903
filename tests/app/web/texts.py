"""Texts that the page's tests share."""

ENGLISH, GERMAN = "The government has a problem.", "Die Regierung hat ein Problem."
LONG = (
    "The government said on Monday that it would not change the law before the next election, "
    "although many people in the country have asked for new rules and the opposition has already "
    "written a letter to the president."
)
MAIL = (
    "Thank you for your order of 12 chairs. The price is 1,500 euros.\n\n"
    "You can follow the parcel at https://example.org/track?id=7 😀 It leaves in 34 days.\n\n"
    "We would like to buy a small house. Please call us before 56 people arrive."
)
