import Oigsat.Read.Shapes
/-! What each version of the format allows. No claim depends on this file. -/
namespace Oigsat.Read

/-- What each version added: types of evidence, kinds, and keys of a kind of question. -/
def addedIn : List (Nat × List String) := [
  (2, ["tree", "packed", "lotteries", "extremal", "hall.up_to", "learner.fractional", "sample.list_size",
       "sample.undefined", "sample.loss", "hall.list_size", "hall.undefined", "hall.loss"]),
  (3, ["weighted-global", "weighted-local", "psi", "clashes", "learner.repeats", "layers", "sparse peeling",
       "prefix", "halves", "ds", "extremal.within", "extremal.invariant"]),
  (4, ["risk", "audit", "learner.agnostic", "learner.list_size", "learner.undefined", "learner.loss",
       "proof.learner", "proof.given", "refutation", "measure", "extremal.clauses", "extremal.sums",
       "extremal.symmetry_breaking", "proof.teachers", "proof.rejected"])]

def latest : Nat := addedIn.length + 1

/-- Whether a part of a certificate uses this term of `addedIn`. A class and a loss hold the user's own words. -/
def uses (term : String) (json : Json) : (depth : Nat) → Bool
  | 0 => false
  | depth + 1 =>
    match json with
    | .list items => items.any (uses term · depth)
    | .object fields =>
      let kind := (json.at_ "kind" Json.name).toOption <|> (json.at_ "type" Json.name).toOption
      fields.any fun (key, value) =>
        kind.any (fun kind => s!"{kind}.{key}" == term)
        || ["type", "kind", "learner"].contains key && value.name.toOption == some term
        || key == "trees" && term == "tree" && value.items.toOption.any (!·.isEmpty)
        || key != "class" && key != "loss" && uses term value depth
    | _ => false

def keepsTo (stated : Nat) (json : Json) : Attempt Unit :=
  (addedIn.filter (stated < ·.1)).forM fun (version, terms) => terms.forM fun term =>
    ensure (!uses term json 200) s!"it states version {stated}, but {quoted term} came in {version}"

end Oigsat.Read
