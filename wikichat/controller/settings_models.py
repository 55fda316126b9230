"""The model half of Settings: connections, their keys, and the model for new chats."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from wikichat.controller.app import App
from wikichat.controller.wording import counted
from wikichat.model import presets
from wikichat.model.address import Kind, base_url, server_of
from wikichat.model.errors import WikichatError
from wikichat.model.presets import Preset
from wikichat.model.settings import QUOTES, Connection, ModelRef, Offer, context_size
from wikichat.services.connections import Connections

KEY_PROMISE = "Kept on this device, and sent only to this address."


@dataclass
class ConnectionForm:
    """A connection as it is being typed."""

    name: str = ""
    kind: Kind = "openai"
    address: str = ""
    key: str = field(default="", repr=False)
    """Empty keeps the key that is saved for this address."""
    context: str = ""
    editing: Connection | None = None

    @classmethod
    def of(cls, saved: Connection) -> "ConnectionForm":
        return cls(saved.name, saved.kind, saved.base_url, context=str(saved.context or ""), editing=saved)

    def connection(self) -> Connection:
        url = base_url(self.address, self.kind)
        typed = self.editing.typed_models if self.editing else ()
        name = " ".join(self.name.split())[:60] or server_of(url)
        return Connection(name, self.kind, url, context=context_size(self.context), typed_models=typed)


class ModelSettings:
    def __init__(
        self, app: App, places: Sequence[Preset] = presets.LOCAL, service: Preset = presets.OPENROUTER
    ) -> None:
        """`places` are where local servers are looked for, and `service` is the one to sign in to."""
        self._app = app
        self._connections = Connections(app.models)
        self._places = places
        self._service = service

    @property
    def connections(self) -> Sequence[Connection]:
        return self._app.settings.connections

    @property
    def default_model(self) -> str:
        return self._app.settings.default_model

    @property
    def default_connection(self) -> Connection | None:
        server = ModelRef.parse(self.default_model).server
        return next((each for each in self.connections if each.server == server), None)

    @property
    def signed_in(self) -> bool:
        return self._has_key(self._service.base_url)

    def override(self) -> str:
        """Says so if the environment has the last word."""
        try:
            model = self._app.models.default_model()
        except WikichatError as error:
            return str(error)
        if model == self.default_model:
            return ""
        return f"WIKICHAT_ variables override these settings: new chats use “{model}”."

    def form_for(self, preset: Preset | None) -> ConnectionForm:
        if not preset:
            return ConnectionForm()
        if saved := self._app.settings.connection_at(preset.base_url):
            # With another address this is a second connection, which must not replace the first.
            return replace(ConnectionForm.of(saved), editing=None)
        return ConnectionForm(preset.name, preset.kind, preset.base_url)

    def key_note(self, form: ConnectionForm) -> str:
        """What will become of the key, for the address as it now stands."""
        try:
            connection = replace(form, context="").connection()
        except WikichatError:
            return KEY_PROMISE
        if not connection.local and connection.base_url.startswith("http:"):
            return "This address is not encrypted: others on the way could read the key and your notes."
        if self._has_key(connection.base_url):
            in_file = self._app.models.keys.is_in_file(connection.base_url)
            place = "a private file, since this system has no keyring" if in_file else "the system’s keyring"
            return f"A key is saved in {place}. Type another to replace it."
        if form.editing and form.editing.has_key:
            return "The saved key belongs to the old address. Enter the key for this one."
        return "A local server usually needs none." if connection.local else KEY_PROMISE

    async def test(self, form: ConnectionForm) -> str:
        if names := await self._connections.test(form.connection(), form.key.strip() or None):
            return f"Connected. It offers {counted(len(names), 'model')}."
        return "It answers, but lists no models. If the address is right, save and type a model’s name."

    async def save(self, form: ConnectionForm) -> None:
        old_url = form.editing.base_url if form.editing else ""
        await self._connections.save(form.connection(), form.key.strip() or None, replacing=old_url)
        await self._announce()

    async def remove(self, connection: Connection) -> Callable[[], Awaitable[None]]:
        """Returns the way to undo it."""
        default = self.default_model
        key = await self._app.models.keys.get(connection.base_url) if connection.has_key else ""
        await self._connections.remove(connection.base_url)
        await self._announce()

        async def undo() -> None:
            await self._connections.save(connection, key)
            await self.choose(default if self.default_model == QUOTES else self.default_model)

        return undo

    async def choose(self, model: str) -> None:
        await self._app.change_settings(lambda settings: replace(settings, default_model=model))

    async def find_local(self) -> list[Offer]:
        found = await self._connections.find_local(self._places)
        await self._announce()
        return found

    async def sign_in(
        self, show_page: Callable[[str], Awaitable[object]], pasted_code: Callable[[], Awaitable[str]] | None
    ) -> None:
        await self._connections.sign_in(self._service, show_page, pasted_code)
        await self._announce()

    def _has_key(self, url: str) -> bool:
        return any(each.has_key and each.base_url == url for each in self.connections)

    async def _announce(self) -> None:
        await self._app.change_settings(lambda settings: settings)
