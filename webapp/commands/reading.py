from models_ml.commands.reading import Reader, input_file

__all__ = ["Reader", "input_file"]
