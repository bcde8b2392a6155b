"""The tour."""

from tests.app.driving import opened
from tui_knn.app import background, tour


async def test_the_tour_says_what_happens():
    assert 150 < sum(scene.seconds for scene in tour.SCENES) < 210
    async with opened() as user:
        seen = {}
        for scene in tour.SCENES[::-1]:  # since a lecturer may step back
            await tour.perform(scene, user.app.main)
            user.app.post_message(background.Changed())
            await user.settle()
            seen[scene.caption] = user.words
    for caption, words in (
        ("exact tie", "equally near"),
        ("two to one", "2 > 1"),
        ("is shared", "share the vote"),
        ("flips", "gets class sea"),
        ("look alike", "▀▀"),
        ("like another digit", "wrong, it is"),
        ("swamps", "proline makes up"),
        ("Bayes' rule", "posterior"),
        ("overfitting", "training 100.0"),
        ("overfitting", "Euclidean 94.3 "),  # below its score at a larger k
        ("Bayes' rule", "k 6 "),
        ("picks k fairly", "training objects picks k ="),
        ("same range", "min-max"),
        ("rescues", "Score is correct answers"),
    ):
        assert words in next(screen for said, screen in seen.items() if caption in said)


async def test_a_lecturer_pauses_steps_takes_over_and_resumes(monkeypatch):
    monkeypatch.setattr(tour.Scene, "seconds", 1000)
    async with opened(tour=True) as user:
        await user.sees("Space pauses")
        assert "space play" in await user.press("space")
        await user.press("right right right left")
        await user.sees("They are the voters")
        assert "NEAREST" in user.screen
        assert "Total accuracy" in await user.press("4")
        await user.sees("D resumes the tour")
        assert "They are the voters" not in user.words
        await user.press("plus D")
        await user.sees("They are the voters")
        assert "k 2 " in user.screen
        monkeypatch.setattr(tour, "SCENES", tour.SCENES[:5])
        monkeypatch.setattr(tour.Scene, "seconds", 0)
        await user.press("space")
        await user.sees("That is the tour")
        await user.until(lambda: not user.app.workers)
