"""A Flet page with no client, which counts the bytes that one would be sent. It uses Flet's private API."""

import asyncio

import flet as ft
import msgpack
from flet.controls.context import _context_page
from flet.messaging.connection import Connection
from flet.messaging.protocol import MessageAction, configure_encode_object_for_msgpack
from flet.messaging.session import Session
from flet.pubsub.pubsub_hub import PubSubHub

_encode = configure_encode_object_for_msgpack(ft.BaseControl)


class OfflinePage(Connection):
    def __init__(self):
        super().__init__()
        self.sent = 0
        self.pubsubhub = PubSubHub()
        self.loop = asyncio.get_running_loop()
        self.session = Session(self)
        self.page = self.session.page
        _context_page.set(self.page)
        # Flet can work out later changes only to what it has encoded once.
        msgpack.packb(self.session.get_page_patch(), default=_encode)

    def send_message(self, message):
        self.sent += len(msgpack.packb([message.action, message.body], default=_encode))
        if message.action == MessageAction.INVOKE_METHOD:
            self.loop.call_soon(
                self.session.handle_invoke_method_results, self.page._i, message.body.call_id, None, None
            )
