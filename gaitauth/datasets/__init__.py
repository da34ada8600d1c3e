"""Public sets and a user's own folder, as people and their recordings."""

from gaitauth.datasets.dataset import Activity, Dataset, Span, Take
from gaitauth.datasets.loading import load_dataset, load_folder
from gaitauth.datasets.splits import Role, role_of

__all__ = ["Activity", "Dataset", "Role", "Span", "Take", "load_dataset", "load_folder", "role_of"]
