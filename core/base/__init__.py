"""Types that every layer shares: series, panels, transforms, distributions and the forecaster protocol."""
