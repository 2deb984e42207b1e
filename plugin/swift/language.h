// Swift, as the rest of the plugin sees it.
#pragma once

#include "debuginfo/source_language.h"

namespace closure::swift {

/// `lldbFolder` gives the folder of liblldb, where a toolchain's demangler may be too. Nothing is
/// loaded until a Swift value is looked at.
std::unique_ptr<SourceLanguage> makeLanguage(Program &program, Languages &languages,
                                             std::string (*lldbFolder)());

} // namespace closure::swift
