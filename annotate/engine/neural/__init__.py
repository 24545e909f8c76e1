"""All that imports torch. Other packages import these modules only inside the function that needs them."""
