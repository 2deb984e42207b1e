// A block as a closure.
#pragma once

#include "blocks/literal.h"
#include "cxx/runtime.h"

namespace closure::blocks {

/// The variable through which a block's body reaches its captures. Invalid for any other function.
Die literalParameter(Die function);

/// What the body's debug information says that a block captures.
std::vector<cxx::Field> capturesOf(cxx::Runtime &runtime, Image &image, Die function);

/// The variable in a `__block` cell, if `capture` points to one.
std::optional<cxx::Field> cellVariable(const cxx::Field &capture);

/// For the block of a Dispatch work item: where it keeps the block that it was made from.
std::optional<uint64_t> dispatchedBlockOffset(cxx::Runtime &runtime, const Block &block);

/// Whether its captures are just the two words of a Swift closure.
bool wrapsSwiftClosure(cxx::Runtime &runtime, const Block &block);

Node blockNode(cxx::Runtime &runtime, const Block &block, Reader &reader);

/// For a body whose block is not known, so that only the names and types of its captures are.
Node bodyNode(cxx::Runtime &runtime, Image &image, Die function);

Node cellNode(const Cell &cell, Memory &memory);

} // namespace closure::blocks
