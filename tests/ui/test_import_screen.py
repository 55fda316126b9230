from tests.exchange.samples import EXPORTS
from tests.support.offline_page import OfflinePage
from wikichat.controller.app import App
from wikichat.ui.importing import ImportScreen
from wikichat.ui.shell import Shell


async def test_done_waits_out_a_double_click_on_import(vault):
    async with App(vault.root) as app:
        client = OfflinePage()
        screen = ImportScreen(Shell(client.page, app))
        screen.shell.stack.append(screen)
        await screen._job.count(EXPORTS / "chatgpt.json")
        await screen._job.run()
        (buttons,) = (part for part in screen._outcome() if part.disabled)
        assert buttons.content.controls[0].content == "Done"
        await app.tasks.settle()
        assert not buttons.disabled
