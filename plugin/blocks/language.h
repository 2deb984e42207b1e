// Blocks as a language, with their `__block` cells and Objective-C objects.
#pragma once

#include "cxx/runtime.h"

namespace closure::blocks {

/// It reads the bodies of blocks, so it must be asked before the language of their units.
std::unique_ptr<SourceLanguage> makeLanguage(cxx::Runtime &runtime);

} // namespace closure::blocks
