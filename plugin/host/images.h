// A target's modules as images. A file is opened once, and only if it is the one that was loaded.
#pragma once

#include "host/missing_files.h"

#include <lldb/API/SBListener.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBTarget.h>

namespace closure {

class ImageList {
public:
  enum class Change : uint8_t {
    None,
    /// A module has come, gone, moved or gained symbols.
    Files,
    /// The executable was unloaded, as by `exec`, even if the same is now in the same place.
    Program,
  };

  /// Looks at the target's modules again.
  Change update(lldb::SBTarget &target);

  /// `memory` is the process's, against which each file is checked. That can happen in the middle
  /// of a read, so it must not be a cache.
  std::vector<std::unique_ptr<Image>> images(Memory &memory);

  /// LLDB's module for an address in the process, or an invalid one.
  lldb::SBModule moduleAt(Address address) const;

  /// As of the last call of `images`. LLDB's modules do not change with these.
  MissingLibraries missing;

private:
  struct Entry {
    lldb::SBModule module;
    AddressRange range;
    uint64_t bias = 0;
    /// These are set once the file has been opened.
    std::shared_ptr<Module> file;
    std::string debugPath;
  };

  static std::shared_ptr<Module> open(Entry &entry, Memory &memory);

  /// Drops the entries of the modules that were unloaded since the last call.
  Change dropUnloaded(lldb::SBTarget &target);

  /// An image shares its entry, since it may outlive its place in this list.
  std::vector<std::shared_ptr<Entry>> entries;
  lldb::SBListener unloads;
};

/// The folder of the LLDB library that this process runs.
std::string lldbFolder();

} // namespace closure
