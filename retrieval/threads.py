"""The small models release the interpreter's lock, so they run beside the SQL and each other."""

import os
from concurrent.futures import ThreadPoolExecutor

model_threads = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="ranking")
