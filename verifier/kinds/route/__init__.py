"""HTTP routes: `POST /api/carts/:id/pay`."""
