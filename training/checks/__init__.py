"""Fit the classifiers of `model.checks`, on labelled translations and on damaged pairs."""
