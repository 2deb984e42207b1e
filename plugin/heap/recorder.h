// Traces objects on one thread, and records their edges and closures in the graph.
#pragma once

#include "heap/recogniser.h"
#include "heap/walker.h"

#include <llvm/ADT/UniqueVector.h>

namespace closure::heap {

/// What tracing finds that has no place in a node. Each slice of the heap has its own, so that the
/// whole is in the order of the heap, whichever thread was quicker.
struct Notes {
  struct Pointee {
    NodeId piece;
    const Type *type;
  };

  std::vector<Instance> listed;
  std::vector<NodeId> selfRooted;
  std::vector<NodeId> doubtfulHolders;
  std::vector<NodeId> partlyTypedParts;
  std::vector<Pointee> pointees;
  std::vector<PooledValue> pooledValues;
  /// Closures whose context another site's closure uses too. Each may be here many times.
  std::vector<Instance> sharers;

  /// Only if the options ask for checks: every closure, the closure values that may have a dead
  /// capture, and the captures of others that may.
  std::vector<Instance> all;
  std::vector<Address> suspectSlots;
  std::vector<Address> suspectContexts;
};

class Graph::Recorder final : public Walker {
public:
  /// What the recorders of one graph have in common.
  struct Shared {
    explicit Shared(const Snapshot &snapshot)
        : firstSites(snapshot.size()), seenClosures(snapshot.wordCount() / 64),
          claimedInPools(seenClosures.size()) {}

    /// For each piece, the first closure that was seen to use it as its context.
    LargeVector<uint32_t> firstSites;
    /// A bit for each word at which a closure's own captures start.
    LargeVector<uint64_t> seenClosures;
    /// And for each at which a value in a pool starts that has an owner.
    LargeVector<uint64_t> claimedInPools;
    /// Counting from 1. A thunk's null has one too.
    llvm::UniqueVector<const Site *> sites;
  };

  Recorder(Graph &graph, const GraphOptions &options, Shared &shared);

  /// Each of these also traces the objects that it finds the kinds of.
  void traceObject(NodeId node);
  void traceVariable(NodeId node);
  void searchPiece(NodeId piece);

  /// Another thread can see the edges only after this.
  void finishEdges();
  /// Takes over what another thread has counted.
  void absorb(const Recorder &other);

  /// For one of the notes' `sharers`, once. The bytes of a box go to the closure that comes first
  /// in the source, and not to the one that a thread happened to find first.
  void countSharer(const Instance &instance);
  /// Those of a closure that was listed before its context's sharers were counted.
  uint64_t bytesOf(const Instance &listed) const;
  /// A context whose closure is only in registers, or in two separate words.
  void countIfUnseen(NodeId piece);
  bool hasUnseenContexts() const { return seenContexts < recogniser.contexts; }
  bool isThunk(NodeId piece);
  std::vector<Tally> tallies() const;

  Recogniser recogniser;
  Notes notes;

private:
  struct Account {
    Tally tally;
    uint32_t number = 0;
    bool isListed = false;
    /// Of a context that one of these closures is certain to have.
    const ObjectKind *context = nullptr;
  };

  enum class Evidence : uint8_t { Certain, Guessed, Borrowed };

  /// An edge waits a little, so that the cache misses of looking up many targets overlap.
  struct Pending {
    NodeId from;
    Edge edge;
    /// Unless this is zero, there is an edge only if a counted object starts here.
    Address unchecked;
  };

  const ObjectKind *kindAt(Address address) override;
  bool isChecking() override { return options.checks; }
  void strong(Address slot, Address target, const ObjectKind *kind) override;
  bool owns(Address address, uint64_t size) override;
  bool ownsWithinPool(Address address, uint64_t size) override;
  void sharedClosure(const Site *site, Address slot, Address context) override;
  void suspectClosure(Address slot) override;
  void suspectCapture() override;
  void borrowed(Address slot, Address target, const Type *pointee) override;
  void closureFound(const Site &site, Address slot, Address context, uint64_t size) override;
  bool isNewClosure(Address slot, Address context) override;
  void partlyTyped(Address address) override;

  bool adopts(NodeId piece, Address address, uint64_t size);
  void addOwnedBytes(uint64_t bytes);
  void traceOne(NodeId node);
  void traceLate();
  Account &accountOf(const Site *site);
  void count(Account &account, const Instance &instance, bool isTallied = true);
  void addEdge(NodeId target, const Site *through, Evidence evidence, Address unchecked = 0);
  Evidence evidenceHere() const { return isGuessing ? Evidence::Guessed : Evidence::Certain; }
  void flushEdges();
  bool isFreed(Address address) const;

  Graph &graph;
  const GraphOptions &options;
  Shared &shared;
  EdgeTable::Writer writer;
  std::array<Pending, 64> pending;
  size_t pendingCount = 0;
  NodeId current = noNode;
  /// Objects whose kind a reference to them gave, and that are still to be traced.
  llvm::SmallVector<NodeId> late;
  /// For each piece, once the search of untyped words has begun.
  std::vector<bool> hasGuessedClosures;
  Address adopted = 0;
  /// By the address of each site.
  WordMap<Account> accounts;
  /// For each kind of context, the closure that uses it.
  std::vector<std::optional<const Site *>> usualSites;
  /// The boxes whose bytes have gone to another site than the first that was found.
  WordMap<const Site *> movedBytes;
  /// Contexts that a closure value has been found to use.
  uint64_t seenContexts = 0;
};

} // namespace closure::heap
