import Oigsat.Sample.Decode
import Oigsat.Search.Cells
/-! Evidence of versions 1 and 2, in today's form. No proof depends on this file: its results are checked. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s}

/-- The tree that has a leaf for each entry of `every sample`. -/
def Search.listing (t : Search H s) (entries : List (List Nat × Orientation)) : Attempt Branches :=
  let table := Std.HashMap.ofList entries
  let find (sample : List Nat) : Attempt Orientation :=
    table[sample.mergeSort]?.elim (invalid s!"there is no orientation for the sample {sample.mergeSort.take 40}") pure
  let points := t.points.mergeSort
  let rec grow (taken : List Nat) (room : Nat) (candidates : List Nat) : Attempt Branches := do
    match room, candidates with
    | 0, _ => return .leaf (.learner (← find taken) false)
    | room + 1, [] =>
      if t.HasFillers ∧ 0 < room then
        return .leaf (.fillers (← (points.filter (· ∉ taken)).mapM fun x => find (.replicate (room + 1) x ++ taken)) true)
      else return .leaf .noSample
    | room + 1, x :: rest =>
      if t.kind = .distinct ∧ rest.length < room then return .leaf .noSample
      let took ← if 1 < t.copies x then grow (x :: taken) room (x :: rest) else grow (x :: taken) room rest
      return .branch x took (← grow taken (room + 1) rest)
  termination_by room + candidates.length
  grow [] t.n points

/-- The shares of the layers, from an orientation of the class in which each cell counts its rows in binary. -/
def Node.layerShares (node : Node t) (orientation : Orientation) : Attempt (Nat × Array Nat) := do
  let cells := node.cells 1 false false
  let width := match cells.foldl (max · ·.most) 0 with | 0 | 1 => 0 | most + 1 => most.log2 + 1
  let labelling (cell : Cell) (j : Nat) := node.taken.map (t.label cell.first) ++ (List.range width).reverse.map (j >>> · % 2)
  let all := (cells.flatMap fun cell => (List.range cell.most).map (labelling cell)).mergeSort
  let K := max H.labels.length 2
  let (unit, table) ← spread orientation { s with listSize := 1 } K (node.taken.length + width) (number K (all.map (·, 0)))
  for v in 0...all.length do
    ensure (((table.map (unit - ·[v]!)).sum : Nat) ≤ t.α * unit) "a learner needs more than alpha"
  let index := Std.HashMap.ofList all.zipIdx
  let mut shares := #[]
  for place in node.coding.places, own in table do
    for edge in group (Node.edgeKey t.toContext place) cells do
      for j in 0...edge.foldl (max · ·.most) 0 do
        for cell in (edge.filter (j < ·.most)).dropLast do
          shares := shares.push own[index[labelling cell j]!]!
  return (unit, shares)

end Oigsat
