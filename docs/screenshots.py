"""Makes the pictures in this folder from the real app: python docs/screenshots.py"""

import asyncio
from pathlib import Path

from tui_knn.app.app import KnnApp, Opening
from tui_knn.study.settings import Settings, Source

PICTURES = {
    "trace.svg": Opening(number=1, theme="dark"),
    "map.svg": Opening(Source(sample="ball"), Settings().but(k=3), pane="map", theme="dark"),
}


async def take(name, opening):
    app = KnnApp(opening)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.pause(0.5)
        while not app.main.at_rest:
            await pilot.pause(0.1)
        app.save_screenshot(name, str(Path(__file__).parent))


for picture in PICTURES.items():
    asyncio.run(take(*picture))
