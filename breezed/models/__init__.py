"""Model servers. Each API is one module behind `base.ModelApi`, and `registry` picks among them."""

import os

# Unless it finds this when it is imported, ONNX Runtime makes a device id and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
