"""What people's reads amount to, and which score each student gets."""
