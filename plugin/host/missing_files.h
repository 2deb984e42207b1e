// Libraries that a process has loaded and LLDB has not found, as is usual with a container or
// another machine's core. LLDB leaves them out of its list in silence.
#pragma once

#include "debuginfo/program.h"

#include <map>

namespace closure {

class MissingLibraries {
public:
  /// Adds an image that cannot be opened for each library that the dynamic loader lists and
  /// `images` lacks. A pointer into one is then explained as such, and not as damage.
  void addTo(std::vector<std::unique_ptr<Image>> &images, Memory &memory);

  /// Whether one may have been loaded or unloaded since `addTo`. While none is missing, this takes
  /// one read.
  bool haveChanged(Memory &memory) const;

private:
  /// The parts of the loader's list that such a change overwrites, as they were.
  std::map<Address, std::string> evidence;
};

[[noreturn]] void failOnMissingFile(const std::string &path);

} // namespace closure
