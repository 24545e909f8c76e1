"""What the pages share: sign-in, routes, widgets and charts."""
