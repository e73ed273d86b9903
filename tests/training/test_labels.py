import polib

from training.labels import elect, read_labels


def program(folder, *catalogues):
    for number, messages in enumerate(catalogues):
        catalogue = polib.POFile()
        catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
        catalogue += [polib.POEntry(msgid=source, msgstr=target) for source, target in messages]
        (folder / "de").mkdir(parents=True, exist_ok=True)
        catalogue.save_as_mofile(str(folder / "de" / f"{number}.mo"))
    return read_labels(folder)


def test_a_label_gets_the_translation_of_most_programs_and_not_of_most_catalogues(tmp_path):
    programs = [
        program(tmp_path / "game", *[[("Save", "Retten"), ("Close", "Nah")]] * 3),
        program(tmp_path / "gtk", [("_Save", "_Speichern"), ("Two\nlines", "Zwei\nZeilen")]),
        program(tmp_path / "qt", [("&Save", "S&peichern"), ("very " * 10 + "long", "lang")]),
    ]
    assert elect(programs) == {("Save", "Speichern"): 2, ("Close", "Nah"): 1}
