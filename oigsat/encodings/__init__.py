"""The symbolic model, one file per question and one per lowering."""
