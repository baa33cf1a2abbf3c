// Stands in for the toolkit's header, which needs the whole CUDA runtime outside NVRTC.
#pragma once

using __half = _Float16;
