"""Make parallel text from text in one language, by machine-translating it with a teacher model.

Training on the pairs in the teacher's direction is sequence-level knowledge distillation (Kim and
Rush 2016). Training in the other direction is back-translation (Sennrich et al. 2016).

    files ─sentences─▶ chunks ─teacher─▶ translations ─checks─▶ pairs ─output─▶ TSV

`run` joins these steps. Only `transformer` needs more than the serving install.
"""
