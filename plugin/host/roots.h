// The places from which a program can reach its objects: globals, thread-local variables, frames
// and registers.
#pragma once

#include "heap/address_space.h"
#include "host/session.h"

namespace closure {

/// The C and C++ runtimes hold none of the program's closures, and their debug information is vast.
bool isSystemLibrary(const Image &image);

/// The innermost frames, up to Roots::maxFrames.
std::vector<lldb::SBFrame> framesOf(lldb::SBThread &thread);

class Roots {
public:
  /// The variables of frames further out than this are searched as bare words.
  static constexpr uint32_t maxFrames = 256;

  explicit Roots(Debuggee &debuggee) : debuggee(debuggee) {}

  /// With the thread-local variables.
  std::vector<heap::RootVariable> frameVariables();
  std::optional<heap::RootVariable> globalAt(Address address, bool pointsOutOfFiles);
  std::vector<heap::RootRegister> registers();
  heap::Root nameOf(Address address);

private:
  struct ImageData {
    std::array<AddressRange, 2> sections;
    bool hasDebugInfo = false;
  };

  void addVariables(lldb::SBFrame &frame, std::vector<heap::RootVariable> &variables);
  void addThreadLocals(Image &image, std::vector<heap::RootVariable> &variables);
  const ImageData &dataOf(Image &image);

  Debuggee &debuggee;
  std::unordered_map<Image *, ImageData> images;
  /// The symbol that was last asked about. The words of a global come one after another.
  AddressRange lastSymbol;
};

} // namespace closure
