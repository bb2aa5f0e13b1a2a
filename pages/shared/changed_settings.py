"""The settings that differ from their defaults and change the numbers, with links that reset them."""

from dataclasses import replace

from markupsafe import Markup

from core.datasets import catalog
from core.presentation.html import markup
from core.presentation.text.context import has_own_measures, shorten_text
from core.presentation.text.settings import describe_setting
from core.service.settings import PARAMETERS, format_query_parameters
from pages.shared.binding import is_widget_bound, reset_settings
from pages.shared.view import View, build_url, get_view

_SELECTION_SETTINGS = ("data", "series", "horizon", "compare")  # every title names them
_TEMPLATE = (
    '{% if chips %}<div class="lc-settings">Changed settings:{% for text, url in chips %}'
    '<a class="lc-link lc-chip" href="{{ url }}" aria-label="Reset {{ text }}" title="Reset">{{ text }}</a>'
    "{% endfor %}{{ reset_all if chips[1:] }}</div>{% endif %}"
)


def list_changed_settings(view: View) -> list[str]:
    """Return names of settings. A pinned method or release counts only if the default now differs."""
    settings, dataset = view.settings, view.dataset
    resolved_defaults: dict[str, str | None] = {"method": replace(settings, method=None).effective_method}
    release_sources = {
        "vintage": settings.data,
        "indicators_vintage": catalog.INDICATORS_KEY,
        "national_vintage": dataset and dataset.national_data,
    }
    for name, data in release_sources.items():
        if data and settings.get_value(name):
            resolved_defaults[name] = next(iter(catalog.list_releases(data)), None)
    if dataset and view.analysis:
        resolved_defaults["measure"] = settings.measure if has_own_measures(dataset) else dataset.measures[0]
    return [
        name
        for name in format_query_parameters(settings)
        if name not in _SELECTION_SETTINGS
        and not PARAMETERS[name].is_display_only
        and settings.get_value(name) != resolved_defaults.get(name)
    ]


def render_changed_settings(view: View) -> Markup:
    """Return a chip for each changed setting, except those that a switch on the page already shows."""
    names = list_changed_settings(view)
    chips = [
        (shorten_text(describe_setting(name, view.settings), 60), _build_reset_url(view, name))
        for name in names
        if not is_widget_bound(name, "-switch")
    ]
    reset_all = markup.Link("Reset all", _build_reset_url(view, *names))
    return markup.render_template(_TEMPLATE, chips=chips, reset_all=reset_all)


def list_recovery_links() -> list[markup.Link]:
    """Return the next steps that an error on the current view offers."""
    view = get_view()
    settings, links = view.settings, []
    if view.dataset is None and settings.vintage:
        links.append(markup.Link("Show the newest release", _build_reset_url(view, "vintage")))
    elif view.dataset and view.analysis is None:
        links.append(markup.Link("Show the first series", _build_reset_url(view, "series", "measure")))
    elif view.dataset and (names := list_changed_settings(view) + ["horizon"] * bool(settings.horizon)):
        links.append(markup.Link("Reset the settings", _build_reset_url(view, *names)))
    elif view.dataset and view.page != "data":
        links.append(markup.Link("See the data", build_url("data", settings)))
    return links or [markup.Link("Open the FHFA states", "./")]


def _build_reset_url(view: View, *names: str) -> str:
    return build_url(view.page, reset_settings(view.settings, *names))
