// Builds a graph: chooses what is traced, in which order, and on which threads.
#include "heap/graph.h"

#include "core/cached.h"
#include "core/error.h"
#include "heap/recorder.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Sequence.h>

#include <set>

namespace closure::heap {

/// Works from the best evidence to the worst, so that a guess never overrides a fact: objects that
/// describe themselves, then variables, then what their pointers lead to, then bare words.
class Graph::Builder {
public:
  Builder(Graph &graph, const GraphOptions &options)
      : graph(graph), snapshot(graph.snapshot), options(options), shared(snapshot),
        slices(llvm::divideCeil(snapshot.size(), sliceLength)) {
    constexpr size_t roomForVariables = 1 << 16;
    forEachTable([&](auto &table) {
      table.reserve(snapshot.size() + roomForVariables);
      table.resize(snapshot.size());
    });
    while (recorders.size() < std::clamp<size_t>(slices.size(), 1, graph.crew.size))
      recorders.push_back(std::make_unique<Recorder>(graph, options, shared));
  }

  void build() {
    recogniseObjects();
    traceObjects();
    traceVariables();
    tracePointees();
    searchUntyped();
    countRemainingClosures();
    recorder().finishEdges();
    graph.tallies = recorder().tallies();
    collect(graph.listed, &Notes::listed, options.maxListed);
    for (Instance &instance : graph.listed)
      instance.bytes = recorder().bytesOf(instance);
    collect(graph.pooledValues, &Notes::pooledValues);
    collect(graph.selfRooted, &Notes::selfRooted);
    collect(graph.doubtfulHolders, &Notes::doubtfulHolders);
    collectSuspects();
  }

private:
  static constexpr size_t sliceLength = 1 << 14;

  /// Each has its cache lines to itself.
  struct alignas(64) SliceResult {
    Notes notes;
    /// The pieces that a helper has left to the command's thread.
    NodeId leftBegin = 0;
    NodeId leftEnd = 0;
    /// Whether an object had no owner when the slice was traced.
    bool awaitsOwners = false;
    /// The pieces that a search has to see.
    std::vector<NodeId> searchable;
    uint64_t allocations = 0;
    uint64_t untyped = 0;
  };

  /// The one of the command's thread.
  Recorder &recorder() { return *recorders[0]; }

  template <class Visit> void forEachTable(Visit visit) {
    visit(graph.nodes);
    visit(graph.edges);
    visit(graph.unheld);
    visit(graph.ownedBytes);
  }

  /// `visit` is given the thread's recorder, the slice's result and its pieces.
  template <class Visit> void forEachSlice(const char *task, Visit visit) {
    graph.crew.share(task, slices.size(), 1, [&](const Slice &turn) {
      size_t number = spread(turn.number);
      visit(*recorders[turn.member], slices[number],
            llvm::seq<NodeId>(number * sliceLength,
                              std::min<size_t>((number + 1) * sliceLength, snapshot.size())));
    });
  }

  /// The same for one piece at a time. Asking the command's thread takes far longer than the answer
  /// does, so a helper that has to ask about object after object leaves it the rest of the slice.
  template <class Visit> void forEachPiece(const char *task, Visit visit) {
    auto run = [&](Recorder &own, SliceResult &result, auto pieces) {
      constexpr uint64_t mostAsks = 16;
      uint64_t limit = &own == &recorder() ? UINT64_MAX : own.asks + mostAsks;
      std::swap(own.notes, result.notes);
      NodeId piece = *pieces.begin();
      for (NodeId end = *pieces.end(); piece < end && own.asks <= limit; ++piece)
        visit(own, result, piece);
      own.finishEdges();
      std::swap(own.notes, result.notes);
      result.leftBegin = piece;
      result.leftEnd = *pieces.end();
    };
    forEachSlice(task, run);
    for (SliceResult &result : slices)
      run(recorder(), result, llvm::seq(result.leftBegin, result.leftEnd));
  }

  /// The slice for each turn. Those at one time are far apart, since two threads that fault on one
  /// huge page both clear it. The last comes first, since that is where the largest allocations
  /// are.
  size_t spread(size_t turn) const {
    if (turn-- == 0)
      return slices.size() - 1;
    size_t lanes = recorders.size();
    size_t perLane = (slices.size() - 1) / lanes;
    return turn < perLane * lanes ? (turn % lanes * perLane) + (turn / lanes) : turn;
  }

  template <class Item>
  void collect(std::vector<Item> &all, std::vector<Item> Notes::*list, size_t most = SIZE_MAX) {
    forEachNotes([&](Notes &notes) {
      llvm::append_range(
          all, llvm::ArrayRef(std::exchange(notes.*list, {})).take_front(most - all.size()));
    });
  }

  template <class Visit> void forEachNotes(Visit visit) {
    for (SliceResult &slice : slices)
      visit(slice.notes);
    visit(recorder().notes);
  }

  void recogniseObjects() {
    forEachPiece("Recognising objects", [&](Recorder &own, SliceResult &result, NodeId piece) {
      if (snapshot.useOf(piece) != Use::Live)
        return;
      own.tick();
      own.recogniser.recognise(piece);
      ++result.allocations;
    });
    for (const SliceResult &slice : slices)
      graph.coverage.allocations += slice.allocations;
  }

  void traceObjects() {
    forEachPiece("Following references", [&](Recorder &own, SliceResult &result, NodeId piece) {
      Role role = graph.nodes[piece].role();
      if (role == Role::AwaitsOwner)
        result.awaitsOwners = true;
      if (role != Role::Counted)
        return;
      own.tick();
      own.traceObject(piece);
    });
    for (const auto &other : llvm::drop_begin(recorders))
      recorder().absorb(*other);
  }

  void traceVariable(RootVariable variable) {
    const Slot &slot = variable.slot;
    std::optional<Address> address = slot.place.address();
    std::optional<Extent> extent =
        slot.type ? attempt([&] { return slot.type->extent(); }) : std::nullopt;
    // A reference, or a variable that a closure's body sees, is some other variable or object.
    if (!address || !extent || extent->size == 0 || recorder().allocationAt(*address).size() > 0 ||
        graph.isVariable(graph.holderOf(*address)))
      return;
    NodeId node = graph.size();
    forEachTable([&](auto &table) { table.resize(node + 1); });
    graph.nodes.set(node, {Role::Variable, 0});
    graph.variables.push_back(std::move(variable));
    graph.variableEnds.emplace(*address + extent->size, node);
    recorder().traceVariable(node);
  }

  void traceVariables() {
    for (NodeId piece : snapshot.outsidePieces()) {
      if (!snapshot.isInImage(snapshot.startOf(piece)))
        continue;
      snapshot.forEachWord(snapshot.rangeOf(piece), [&](Address slot, uint64_t value) {
        if (graph.isVariable(graph.holderOf(slot)))
          return;
        if (std::optional<RootVariable> variable =
                graph.space.globalAt(slot, !snapshot.isInImage(value & addressBits)))
          traceVariable(std::move(*variable));
      });
    }
    for (RootVariable &variable : graph.space.frameVariables())
      traceVariable(std::move(variable));
  }

  /// False unless the piece was waiting for an owner. It now stands by itself.
  bool stopsWaiting(NodeId piece) {
    Vertex vertex = graph.nodes[piece];
    if (vertex.role() != Role::AwaitsOwner)
      return false;
    graph.nodes.set(piece, {Role::Uncounted, vertex.index(), vertex.isPartial()});
    return true;
  }

  /// A dangling pointer may lead to something else. An exact fit is the evidence that it does not.
  bool takesType(NodeId piece, const Type &type) {
    if (graph.nodes[piece].role() != Role::Untyped)
      return false;
    std::optional<uint64_t> size =
        recorder().recall([&] { return attempt([&] { return type.extent().size; }); }, &type);
    return size && snapshot.isJustFor(piece, *size) &&
           recorder().recogniser.assign(piece, cached(graph.pointedKinds, &type, [&] {
                                          return ObjectKind{type.name(), type.references(), *size};
                                        }));
  }

  void tracePointees() {
    std::vector<Notes::Pointee> found;
    collect(found, &Notes::pointees);
    std::vector<Notes::Pointee> &pointees = recorder().notes.pointees = std::move(found);
    auto follow = [&] {
      while (!pointees.empty()) {
        auto [piece, type] = pointees.back();
        pointees.pop_back();
        recorder().tick();
        if (stopsWaiting(piece) || takesType(piece, *type))
          recorder().traceObject(piece);
      }
    };
    follow();
    // What remains has no owner that is known.
    for (NodeId piece = 0; piece < snapshot.size(); ++piece) {
      recorder().tick();
      if (!slices[piece / sliceLength].awaitsOwners)
        piece |= sliceLength - 1;
      else if (stopsWaiting(piece))
        recorder().traceObject(piece);
    }
    follow();
  }

  /// Every closure has a word that points into a file. Most untyped allocations have none, and all
  /// cores can rule those out.
  void chooseSearchable() {
    forEachSlice("Searching untyped memory", [&](Recorder &own, SliceResult &result, auto pieces) {
      uint64_t untyped = 0;
      std::vector<NodeId> candidates;
      for (NodeId piece : pieces) {
        Role role = graph.nodes[piece].role();
        if (!graph.hasUntypedWords(piece) || role == Role::Owned ||
            snapshot.useOf(piece) == Use::Free)
          continue;
        untyped += snapshot.useOf(piece) == Use::Live && role == Role::Untyped;
        candidates.push_back(piece);
      }
      constexpr size_t ahead = 8;
      for (auto [index, piece] : llvm::enumerate(candidates)) {
        if (index + ahead < candidates.size())
          own.snapshot.prefetchWord(snapshot.startOf(candidates[index + ahead]));
        if (snapshot.useOf(piece) != Use::Live || own.pointsIntoFiles(snapshot.rangeOf(piece)))
          result.searchable.push_back(piece);
      }
      result.untyped = untyped;
    });
    for (const SliceResult &slice : slices)
      graph.coverage.untyped += slice.untyped;
  }

  /// An owner's parts are searched one after another, since its edges move each time it is
  /// revisited.
  void searchUntyped() {
    chooseSearchable();
    std::vector<NodeId> &parts = graph.partlyTypedParts;
    collect(parts, &Notes::partlyTypedParts);
    std::ranges::sort(parts, {}, [&](NodeId part) { return std::pair(graph.ownerOf(part), part); });
    std::vector<NodeId> &newParts = recorder().notes.partlyTypedParts;
    size_t searched = 0;
    auto searchWithNewParts = [&](NodeId piece) {
      for (recorder().searchPiece(piece); searched < newParts.size();)
        recorder().searchPiece(newParts[searched++]);
    };
    llvm::for_each(parts, searchWithNewParts);
    for (const SliceResult &slice : slices)
      for (NodeId piece : slice.searchable)
        if (graph.ownerOf(piece) == piece)
          searchWithNewParts(piece);
    collect(parts, &Notes::partlyTypedParts);
  }

  void countRemainingClosures() {
    llvm::DenseSet<std::pair<Address, const Site *>> counted;
    forEachNotes([&](const Notes &notes) {
      for (const Instance &sharer : notes.sharers) {
        recorder().tick();
        if (counted.insert({sharer.context, sharer.site}).second)
          recorder().countSharer(sharer);
      }
    });
    if (!recorder().hasUnseenContexts())
      return;
    for (NodeId piece = 0; piece < snapshot.size(); ++piece) {
      recorder().tick();
      recorder().countIfUnseen(piece);
    }
  }

  void collectSuspects() {
    llvm::DenseSet<Address> contexts;
    std::set<Address> slots;
    forEachNotes([&](const Notes &notes) {
      contexts.insert(notes.suspectContexts.begin(), notes.suspectContexts.end());
      slots.insert(notes.suspectSlots.begin(), notes.suspectSlots.end());
    });
    forEachNotes([&](const Notes &notes) {
      if (!contexts.empty())
        llvm::copy_if(notes.all, std::back_inserter(graph.suspects), [&](const Instance &instance) {
          return contexts.contains(instance.context);
        });
    });
    // A closure within a thunk is the same closure as the one that holds the thunk.
    for (Address slot : slots)
      if (NodeId piece = snapshot.nodeAt(slot); piece == noNode || !recorder().isThunk(piece))
        graph.suspects.push_back({nullptr, slot});
  }

  Graph &graph;
  const Snapshot &snapshot;
  const GraphOptions &options;
  Recorder::Shared shared;
  std::vector<SliceResult> slices;
  /// One for each member of the crew.
  std::vector<std::unique_ptr<Recorder>> recorders;
};

Graph::Graph(AddressSpace &space, const GraphOptions &options)
    : space(space), crew(space), snapshot(space, crew, coverage) {
  Builder(*this, options).build();
}

} // namespace closure::heap
