"""Each kind of refusal that the model knows, since a short random run meets only some. None may change anything."""

from tests.ledger.model_statements import NOBODY

FIRST, SECOND = ("d0", 0), ("d0", 2)


def test_saves_and_borders(team):
    team.add("elm oak", "yew")
    anns, bobs, rexs = team.open("ann", FIRST), team.open("bob", SECOND), team.open("rex", FIRST)
    assert team.save("ann", FIRST, final=True) == "refused: only reviewers rule"
    assert team.save("ann", FIRST, [(0, 1, "D")]) == "refused: no such label"
    team.submit(anns, [(0, 2, "A")])
    assert team.submit(anns, [(0, 2, "A")]) == "a repeat"
    assert team.submit(anns, []) == "refused: their own work has changed"
    team.save("ada", FIRST, final=True)
    assert team.submit(rexs, final=True) == "refused: another ruling stands"
    assert team.split(("d0", 1)) == "refused: it would cut a span"
    assert team.split(FIRST) == "refused: nothing on one side"
    team.join(FIRST)
    assert team.join(FIRST) == "refused: no neighbour"
    assert team.submit(bobs) == "refused: it was joined away"
    assert team.submit(rexs) == "refused: its borders have moved"
    assert team.save("ann", FIRST, status="skipped") == "skipped in part"
    assert team.assign("d0", "zed") == "refused: not a member"


def test_labels_and_their_undoing(team):
    team.add("elm", work={NOBODY: [(0, 1, "A")]})
    assert team.rename("A", "B") == "refused: the name is taken"
    assert team.merge("A", "A") == "refused: into itself"
    assert team.delete("A") == "refused: the label is in use"
    assert team.bulk("relabel", "D", label="A") == "refused: no such label"
    team.bulk("delete", label="A")
    team.rename("A", "D")
    team.delete("D")
    assert team.undo(1) == "refused: the label has been deleted"
    assert team.undo(2) == "refused: a later change to the label"
    team.undo(3)
    assert team.undo(3) == "refused: already undone"
    team.add_label("A")
    assert team.undo(2) == "refused: the name is taken"
    team.undo(1)
    assert team.gold() == [(0, 1, "D")]


def test_undoing_imports(team):
    team.add("elm", suggestions=[(0, 1, "D"), (0, 1, "E")])
    team.add("oak", suggestions=[(0, 1, "E")])
    page = team.open("ann", FIRST)
    team.rename("D", "F")
    team.comment("bob", ("d1", 0))
    assert team.undo(1) == "refused: people have worked on the import"
    team.undo(0)
    assert set(team.model.labels.live) == set("ABCE")
    assert team.submit(page) == "refused: its import was undone"
    assert team.undo(2) == "refused: the label went with its import"
