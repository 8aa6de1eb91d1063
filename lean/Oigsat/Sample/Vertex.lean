import Oigsat.Basic.Group
/-! A labelling as a number, from which the key of each of its edges is one subtraction away. -/
namespace Oigsat

def numeral (K : Nat) : List Nat → Nat
  | [] => 0
  | y :: v => y + K * numeral K v

theorem numeral_set {K i : Nat} {v : List Nat} : numeral K v = numeral K (v.set i 0) + v.getD i 0 * K ^ i := by
  induction v generalizing i with
  | nil => simp
  | cons y v ih =>
    cases i with
    | zero => simp [numeral, Nat.add_comm]
    | succ i =>
      simp only [List.set_cons_succ, numeral, List.getD_cons_succ, Nat.pow_succ, ih (i := i)]
      grind

theorem digit_injective {K a b y z : Nat} (one : y < K) (two : z < K) (eq : y + K * a = z + K * b) : y = z ∧ a = b := by
  have : y = z := by simpa [Nat.mod_eq_of_lt, one, two] using congrArg (· % K) eq
  exact ⟨this, Nat.eq_of_mul_eq_mul_left (Nat.zero_lt_of_lt one) (by omega)⟩

theorem numeral_injective {K : Nat} {v w : List Nat} (length : v.length = w.length) (one : ∀ y ∈ v, y < K)
    (two : ∀ y ∈ w, y < K) (eq : numeral K v = numeral K w) : v = w := by
  induction v generalizing w with
  | nil => exact (List.length_eq_zero_iff.1 length.symm).symm
  | cons y v ih =>
    obtain ⟨z, w, rfl⟩ := List.exists_cons_of_length_eq_add_one length.symm
    rw [List.forall_mem_cons] at one two
    obtain ⟨rfl, rest⟩ := digit_injective one.1 two.1 eq
    rw [ih (by simpa using length) one.2 two.2 rest]

structure Vertex where
  index : Nat
  labels : List Nat
  code : Nat
  /-- In steps. -/
  credit : Nat

def number (K : Nat) (labellings : List (List Nat × Nat)) : List Vertex :=
  labellings.zipIdx.map fun ((labels, credit), index) => { index, labels, credit, code := numeral K labels }

/-- The key of an edge. Its hash depends on all of a long numeral. -/
structure Seen where
  code : Nat
deriving DecidableEq

instance : Hashable Seen := ⟨fun seen => (seen.code % 4294967291).toUInt64⟩

@[inline] def Vertex.seen (position weight : Nat) (v : Vertex) : Seen := ⟨v.code - v.labels.getD position 0 * weight⟩

/-- The edges at a position, by their first vertices. -/
def edges (K position : Nat) (vertices : List Vertex) : List (List Vertex) :=
  let weight := K ^ position
  group (Vertex.seen position weight) vertices

/-- The same, as a table in which to find the edge of a vertex. -/
structure Side where
  position : Nat
  weight : Nat
  table : Buckets Vertex Seen

def side (K : Nat) (vertices : List Vertex) (position : Nat) : Side :=
  let weight := K ^ position
  { position, weight, table := buckets (Vertex.seen position weight) vertices }

@[simp] theorem position_side {K i : Nat} {vertices : List Vertex} : (side K vertices i).position = i := rfl

def Side.edge (side : Side) (v : Vertex) : List Vertex := side.table.lookup (v.seen side.position side.weight)

end Oigsat
