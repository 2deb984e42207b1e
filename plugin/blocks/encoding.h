// Objective-C's type encoding, in which a block carries its own signature.
#pragma once

#include "core/value.h"

#include <llvm/ADT/StringRef.h>

namespace closure::blocks {

/// `int (^)(char *)`, from the parts of a function type.
Signature asBlockSignature(Signature function);

/// Nothing if `encoding`, such as `i12@?0i8`, is damaged or uses a form that is not supported.
std::optional<Signature> decodeSignature(llvm::StringRef encoding);

} // namespace closure::blocks
