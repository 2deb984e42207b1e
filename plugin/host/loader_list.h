// The dynamic loader's own list of the files that it has loaded.
#pragma once

#include "debuginfo/program.h"

namespace closure {

struct LoadedFile {
  /// The public part of a `link_map`.
  struct Record {
    uint64_t bias;
    Address name;
    Address dynamicSection;
    Address next;
  };

  Address address;
  Record record;
};

/// The word of the executable that leads to the list. It holds zero until the loader has run. A
/// static program has none.
std::optional<Address> loaderListSlot(Image &executable, Memory &memory);

/// In the order of loading, as far as it can be read.
std::vector<LoadedFile> loadedFiles(Image &executable, Memory &memory);

} // namespace closure
