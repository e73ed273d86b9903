from model.layout.grouping import group_lines


def test_a_signature_and_a_town_stay_with_the_line_that_shows_what_they_are():
    texts = ["Kind regards,\nSue Park\n", "Sales\n", "Am Markt 3\n45127 Essen\n", "Open\n"]
    assert group_lines("".join(texts).splitlines(keepends=True)) == texts
