"""Model servers. Each API is one module behind `base.ModelApi`, and `registry` picks among them."""
