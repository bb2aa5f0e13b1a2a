"""The labels of settings' values."""

from ...datasets.catalog import MEASURE_NAMES
from ...service.scenario import SCENARIO_LABELS
from ...service.settings import PARAMETERS, Settings, format_setting
from .context import METHOD_LABELS

_VALUE_LABELS = {
    "method": METHOD_LABELS,
    "measure": MEASURE_NAMES,
    "transform": {"log": "Logs", "boxcox": "Box-Cox"},
    "constant": {"true": "With mean or drift", "false": "Without"},
    "outliers": {"auto": "Detect and adjust", "none": "Keep all"},
    "indicators": {"us-housing": "US housing"},
    "scenario": SCENARIO_LABELS,
    "units": {"yoy": "Year on year"},
    "shocks": {"bootstrap": "Resampled residuals"},
}


def get_value_label(name: str, text: str) -> str:
    """Return the label of the value `text` of the setting `name`."""
    default = text.capitalize() if PARAMETERS[name].type.choices else text
    return _VALUE_LABELS.get(name, {}).get(text, default)


def describe_setting(name: str, settings: Settings) -> str:
    """Return a text such as `Transform: Box-Cox`."""
    text = format_setting(name, settings.get_value(name))
    return f"{PARAMETERS[name].label}: {get_value_label(name, text)}"
