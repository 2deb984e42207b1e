// Libraries that a process has loaded and LLDB has not found, as is usual with a container or
// another machine's core. LLDB leaves them out of its list in silence.
#pragma once

#include "debuginfo/program.h"

namespace closure {

/// Adds an image that cannot be opened for each library that the dynamic loader lists and `images`
/// lacks. A pointer into one is then explained as such, and not as damage.
void addMissingLibraries(std::vector<std::unique_ptr<Image>> &images, Memory &memory);

[[noreturn]] void failOnMissingFile(const std::string &path);

} // namespace closure
