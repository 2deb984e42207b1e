// The text of `show`, `memory` and `type`.
#pragma once

#include "core/words.h"
#include "render/lines.h"

namespace closure {

void renderValue(Lines &lines, const Value &value);
void renderWords(Lines &lines, const std::vector<WordRegion> &regions);
void renderSignature(Lines &lines, const std::string &name, const Signature &signature);

/// `closure #1 in Clock.start(step:) at Clock.swift:14`
/// A type or a function with its innermost template arguments left out, if it is very long.
std::string abridged(const std::string &name);

Spans describeFunction(const Function &function);

} // namespace closure
