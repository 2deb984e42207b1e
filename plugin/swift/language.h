// Swift, as the rest of the plugin sees it.
#pragma once

#include "debuginfo/source_language.h"

namespace closure::swift {

struct Code;

/// `lldbFolder` gives the folder of liblldb, where a toolchain's demangler may be too. Nothing is
/// loaded until a Swift value is looked at.
std::unique_ptr<SourceLanguage> makeLanguage(Program &program, Languages &languages,
                                             std::string (*lldbFolder)());

/// A closure whose words came from elsewhere, if `function` is Swift's. `context` is empty where it
/// is not known.
std::optional<Slot> closureOfWords(Languages &languages, Address function,
                                   std::optional<Address> context);

/// The code inside all thunks of the closure that `node` is. Null unless that is a Swift closure
/// that was read from its two words.
const Code *innermostCode(Languages &languages, const Node &node);

/// Where the array of closures whose one word is `storage` keeps an element. Throws if it has none.
Address closureInArray(Memory &memory, Address storage, uint64_t index);

} // namespace closure::swift
