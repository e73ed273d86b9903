"""English sentences of mixed lengths, for tests that need real text."""

SENTENCES = [
    "Yes.",
    "A bird sings.",
    "Where is the station?",
    "The council will vote on the new budget next week.",
    "Please send the form to help@example.org before 17:30.",
    "Prices rose by 3.4 percent in 2025, and by 2.1 percent the year after.",
    '"We did not expect so many people," said one of the teachers.',
    "Although it had rained all night, the river stayed within its banks, and the farmers who had "
    "moved their animals to higher ground brought them back in the morning.",
    "The report, which was written by a group of doctors, nurses and patients over more than two "
    "years, says that small hospitals in the countryside need more staff, better equipment and "
    "clearer rules about who pays when a patient has to be taken to the city for an operation, and "
    "it warns that several of them will otherwise have to close before the end of the decade.",
]
