//! A named search's namespace, and the function that asks it.

use super::library::{Section, needed};
use super::printer::{Context, Phase, Printer};
use super::search::{Wanted, needs_original};
use super::source::braced;
use super::value::{Range, Value, type_name};
use crate::lang::analysis;
use crate::lang::model::{Finding, Type, Variable};

impl<'a> Printer<'a> {
    /// A named search's namespace, and the function that asks it.
    pub fn named_search(mut self, index: usize) -> [Section; 2] {
        let (file, search) = (self.file, &self.file.model.searches[index]);
        let [name, space] = &file.searches[index];
        let is_same_margin = |(own, tile): &(_, _)| {
            file.model
                .margin
                .as_ref()
                .is_some_and(|(width, other)| width.is_same(own) && tile == other)
        };
        if !self.model.margin.iter().all(is_same_margin) {
            file.refuse(
                search.span,
                "a search that changes the margin",
                "rename what hides the margin's width",
            );
        }
        let (mut declared, mut key, mut passing) = (Vec::new(), Vec::new(), String::new());
        self.reads
            .resize(self.model.reads.len(), Value::new("", &Type::Integer));
        for (written, variable) in &search.parameters {
            let (own, slots) = (self.names.variable(written), variable.slots());
            let ty = if let Variable::Number(slot) = variable {
                &self.model.reads[*slot].ty
            } else {
                &Type::Cell
            };
            slots.iter().for_each(|&slot| {
                self.reads[slot] = Value::new(own.as_str(), &self.model.reads[slot].ty)
                    .within(Range::ANY.or_never(file.has_never))
            });
            declared.push(format!("{} {own}", type_name(ty)));
            self.sections.push(Section::new(
                &own,
                format!("{};", declared[declared.len() - 1]),
            ));
            let parts: &[&str] = if slots.len() == 1 {
                &[""]
            } else {
                &[".r", ".c", ".l"][..2 + usize::from(file.has_levels)]
            };
            key.extend(parts.iter().map(|part| format!("{own}{part}")));
            passing += &format!("{space}::{own} = {own};\n");
        }
        let asks = |findings: &[Finding]| {
            findings
                .iter()
                .any(|finding| search.asked.contains(finding))
        };
        let wanted = Wanted {
            answer: asks(&[
                Finding::Cost,
                Finding::Routes,
                Finding::RoutesModulo,
                Finding::Cheapest,
            ]),
            costs: asks(&[Finding::CostAt, Finding::Reached, Finding::Cells]),
            regions: asks(&[Finding::Regions, Finding::RegionAt]),
            count: asks(&[Finding::Routes, Finding::RoutesModulo]),
            cheapest: asks(&[Finding::Cheapest]),
            ..Wanted::default()
        };
        self.print_search(wanted);
        let modulus = if asks(&[Finding::RoutesModulo]) {
            "modulus"
        } else {
            ""
        };
        let mut body = "run_number++;\n".to_owned();
        if self.filling.has("own_board") {
            body += if needs_original(file.model) {
                "board = puzzle::original;\n"
            } else {
                "board = puzzle::board;\n"
            };
        }
        body.extend(
            search
                .puts
                .iter()
                .map(|put| self.put(put, &Context::new(Phase::Input))),
        );
        body += if self.filling.has("original") {
            "original = board;\n"
        } else {
            ""
        };
        body += "Found found;\n";
        body += if wanted.regions {
            "find_regions();\nfound.region.swap(region), found.regions.swap(regions), region.clear();\n"
        } else {
            ""
        };
        body += &self.run_search(wanted);
        for (is_asked, statement) in [
            (wanted.answer, "found.cost = answer;"),
            (
                wanted.count,
                &format!("found.routes = count_routes({modulus});"),
            ),
            (wanted.cheapest, "found.cheapest = cheapest_cells();"),
            (
                asks(&[Finding::Reached, Finding::Cells]),
                "found.cells = reached_cells();",
            ),
            (asks(&[Finding::CostAt]), "found.costs.swap(costs);"),
        ] {
            body.extend(is_asked.then(|| format!("{statement}\n")));
        }
        if !modulus.is_empty() {
            declared.push("ll modulus = 0".into());
            key.push(modulus.into());
        }
        let find = braced(
            &format!(
                "Found find({})",
                if modulus.is_empty() { "" } else { "ll modulus" }
            ),
            &(body + "return found;"),
        );
        let roots = format!("{find} {}", passing.replace("::", " "));
        let sections = self.all_sections();
        let code = needed(&sections, &roots, true);

        let inputs =
            search.inputs.iter().copied().chain(
                analysis::Inputs::of(file.model.margin.iter().map(|(width, _)| width)).slots,
            );
        let is_shared = file
            .own_slots
            .as_ref()
            .is_some_and(|own| !inputs.into_iter().any(|slot| own.contains(&slot)));
        let asking = format!(
            "static Findings<{}> found;\nreturn found.get({}, {{{}}}, [&] {{\n{passing}return {space}::find({modulus});\n}});",
            key.len(),
            if is_shared {
                "board_number"
            } else {
                "case_number"
            },
            key.join(", "),
        );
        [
            Section {
                inner_names: sections
                    .into_iter()
                    .flat_map(|section| section.names)
                    .collect(),
                ..Section::new(
                    space,
                    format!("namespace {space} {{\n\n{code}\n{find}\n}}  // namespace {space}"),
                )
            },
            Section::new(
                name,
                braced(
                    &format!("shared_ptr<Found> {name}({})", declared.join(", ")),
                    &asking,
                ),
            ),
        ]
    }
}
