"""What really happens: the people, their walks and the script that they follow."""
