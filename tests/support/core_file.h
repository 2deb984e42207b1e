// Cores of a fixture, made without the system's own settings for them.
#pragma once

#include "support/program.h"

namespace live {

enum class CoreFormat : uint8_t { Elf, Minidump };

/// Runs the program to a marker, and saves it as `core`.
void saveCore(const Program &program, const std::string &marker, const std::filesystem::path &core,
              CoreFormat format = CoreFormat::Elf);

} // namespace live
