"""Warm paper and ink with one accent. Screens name only the colour roles, so both modes follow."""

import flet as ft

from wikichat.ui.fonts import FALLBACKS, TEXT

COLUMN_WIDTH = 760
NARROW = 480
INK = ft.Colors.ON_SURFACE
QUIET = ft.Colors.ON_SURFACE_VARIANT
ACCENT = ft.Colors.PRIMARY
TINT = ft.Colors.with_opacity(0.10, ACCENT)
HAIRLINE = ft.Colors.OUTLINE_VARIANT
PAPER = ft.Colors.SURFACE
SHADE = ft.Colors.SURFACE_CONTAINER_LOW
SCRIM = "#6614110C"

# Role: (light, dark)
PALETTE = {
    "primary": ("#1D6B68", "#86C9C1"),
    "on_primary": ("#FFFFFF", "#0C2B29"),
    "primary_container": ("#DCE9E4", "#25403D"),
    "on_primary_container": ("#0F3F3D", "#C9EBE6"),
    "secondary": ("#1D6B68", "#86C9C1"),
    "on_secondary": ("#FFFFFF", "#0C2B29"),
    "secondary_container": ("#DCE9E4", "#25403D"),
    "on_secondary_container": ("#0F3F3D", "#C9EBE6"),
    "tertiary": ("#96621A", "#E0B46C"),
    "on_tertiary": ("#FFFFFF", "#33240A"),
    "tertiary_container": ("#F6E7C6", "#43361C"),
    "on_tertiary_container": ("#4A3008", "#F6E3BC"),
    "error": ("#A63D2F", "#F0A094"),
    "on_error": ("#FFFFFF", "#40120B"),
    "error_container": ("#F8E4DE", "#43251F"),
    "on_error_container": ("#5E1B11", "#FAD9D2"),
    "surface": ("#FBF8F2", "#1C1B19"),
    "on_surface": ("#292521", "#E9E4DA"),
    "on_surface_variant": ("#6C645A", "#A69F93"),
    "surface_container_lowest": ("#FFFEFB", "#242320"),
    "surface_container_low": ("#F5F0E7", "#171614"),
    "surface_container": ("#F1EBE0", "#262522"),
    "surface_container_high": ("#ECE5D8", "#2E2C29"),
    "surface_container_highest": ("#E6DED0", "#383632"),
    "outline": ("#A39A8C", "#77716A"),
    "outline_variant": ("#E2DACC", "#383531"),
    "inverse_surface": ("#2F2B27", "#E9E4DA"),
    "on_inverse_surface": ("#F5F0E7", "#292521"),
    "inverse_primary": ("#86C9C1", "#1D6B68"),
    "surface_tint": ("#00000000", "#00000000"),
}
TEXT_ROLES = [
    f"{kind}_{size}"
    for kind in ("display", "headline", "title", "body", "label")
    for size in ("large", "medium", "small")
]


def make_theme(*, dark: bool) -> ft.Theme:
    colours = {role: pair[dark] for role, pair in PALETTE.items()}
    raised = colours["surface_container_lowest"]

    def text(role: str = "on_surface", size: int | None = None) -> ft.TextStyle:
        return ft.TextStyle(
            font_family=TEXT, font_family_fallback=FALLBACKS, color=colours[role], size=size, letter_spacing=0
        )

    def rounded(radius: int) -> ft.RoundedRectangleBorder:
        return ft.RoundedRectangleBorder(radius=radius, side=ft.BorderSide(1, colours["outline_variant"]))

    def ringed(role: str = "primary") -> ft.ButtonStyle:
        return ft.ButtonStyle(side={ft.ControlState.FOCUSED: ft.BorderSide(2, colours[role])})

    return ft.Theme(
        color_scheme_seed=colours["primary"],
        color_scheme=ft.ColorScheme(**colours),
        font_family=TEXT,
        text_theme=ft.TextTheme(**{role: text() for role in TEXT_ROLES}),
        scaffold_bgcolor=colours["surface"],
        focus_color=ft.Colors.with_opacity(0.22, colours["primary"]),
        icon_button_theme=ft.IconButtonTheme(ringed()),
        text_button_theme=ft.TextButtonTheme(ringed()),
        filled_button_theme=ft.FilledButtonTheme(ringed("on_surface")),
        divider_color=colours["outline_variant"],
        dialog_theme=ft.DialogTheme(bgcolor=raised, barrier_color=SCRIM, shape=rounded(18)),
        bottom_sheet_theme=ft.BottomSheetTheme(bgcolor=raised),
        popup_menu_theme=ft.PopupMenuTheme(color=raised, shape=rounded(12), elevation=4),
        snackbar_theme=ft.SnackBarTheme(content_text_style=text("on_inverse_surface", 15)),
        tooltip_theme=ft.TooltipTheme(wait_duration=500, exclude_from_semantics=True),
        scrollbar_theme=ft.ScrollbarTheme(thickness=6, radius=3, thumb_color=colours["outline_variant"]),
    )
