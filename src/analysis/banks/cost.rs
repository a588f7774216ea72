//! What one instruction costs, given each lane's address.

use std::iter::Sum;

use super::Error;
use crate::gpu::address::{SECTOR, bank, word};
use crate::gpu::{self, Arch, Direction, Instruction, Rule, Space};

/// The address of a lane that gives none.
pub(crate) const INACTIVE: i64 = i64::MIN;

const MAX_LANES: usize = 64;

/// Wavefronts or LDS cycles in shared memory, and sectors in global memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// The most different words that one bank serves in one phase. It is 0 in global memory.
    pub ways: i64,
    /// How far the total is above the ideal.
    pub excess: i64,
    /// The whole cost.
    pub total: i64,
    /// In global memory, the different bytes that each instruction asks for.
    pub useful_bytes: i64,
}

impl Cost {
    /// The total if nothing conflicted, or if no sector were wasted.
    pub fn ideal(self) -> i64 {
        self.total - self.excess
    }

    /// In global memory, the share of the fetched bytes that were asked for.
    pub fn efficiency(self) -> f64 {
        self.useful_bytes as f64 / (SECTOR * self.total.max(1)) as f64
    }
}

impl Sum for Cost {
    fn sum<Costs: Iterator<Item = Self>>(costs: Costs) -> Self {
        costs.fold(Self::default(), |a, b| Self {
            ways: a.ways.max(b.ways),
            excess: a.excess + b.excess,
            total: a.total + b.total,
            useful_bytes: a.useful_bytes + b.useful_bytes,
        })
    }
}

/// One way of serving an instruction: its banks, and the lanes that are served together.
#[derive(Clone, Debug)]
pub(crate) struct Service {
    pub banks: usize,
    pub phases: Vec<Vec<usize>>,
}

impl Service {
    fn new(banks: usize, masks: &[usize], lanes: usize) -> Self {
        let masks: Vec<_> = masks.iter().filter(|&&mask| mask < lanes).collect();
        let mut phases = vec![Vec::new(); 1 << masks.len()];
        for lane in 0..lanes {
            let parity = |mask: &usize| (lane & mask).count_ones() as usize % 2;
            phases[masks.iter().rfold(0, |key, mask| 2 * key + parity(mask))].push(lane);
        }
        Self { banks, phases }
    }

    /// The bank at which a vector starts. Vectors are aligned, so two that share a bank share this one.
    pub fn bank(&self, address: i64) -> usize {
        bank(address, self.banks as i64) as usize
    }

    /// How many different words each bank must serve for these lanes.
    pub fn loads(&self, phase: &[usize], addresses: &[i64]) -> [u8; MAX_LANES] {
        let (mut loads, mut words, mut count) = ([0; MAX_LANES], [0; MAX_LANES], 0);
        for address in phase.iter().map(|&lane| addresses[lane]).filter(|&it| it != INACTIVE) {
            let load = &mut loads[self.bank(address)];
            if *load == 0 || !words[..count].contains(&word(address)) {
                (words[count], count, *load) = (word(address), count + 1, *load + 1);
            }
        }
        loads
    }
}

/// The rules for one kind of instruction on one architecture.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    pub(crate) bytes: i64,
    pub(crate) space: Space,
    /// For each rule, how it serves any lanes, and how it serves lanes that read in pairs.
    services: Vec<(Service, Option<Service>)>,
    /// What a phase with no active lane costs.
    idle: i64,
    pub(super) doubts: Vec<&'static str>,
}

impl Meter {
    /// For instructions of `bytes` a lane.
    pub fn new(
        arch: Arch,
        space: Space,
        direction: Direction,
        instruction: Instruction,
        bytes: i64,
    ) -> Result<Self, Error> {
        arch.check_has(instruction)?;
        let rules = match (space, instruction, direction) {
            (Space::Shared, ..) => arch.rules(direction, instruction, bytes)?,
            (Space::Registers | Space::Tensor | Space::Constant, ..) => {
                return Err(Error::NoBanks(space));
            }
            _ if arch.is_amd() => {
                return Err(Error::Misfit(format!(
                    "sectors are NVIDIA's unit of cost; tilescope has no rule for the global memory of {arch}"
                )));
            }
            (_, Instruction::AsyncCopy, Direction::Read) => {
                arch.rules(Direction::Write, instruction, bytes).map(|_| Vec::new())?
            }
            (_, Instruction::Plain, _)
                if bytes.count_ones() == 1 && (1..=arch.widest_global()).contains(&bytes) =>
            {
                Vec::new()
            }
            (_, Instruction::Plain, _) => {
                return Err(Error::Misfit(format!(
                    "{arch} has no global access of {bytes} bytes per lane"
                )));
            }
            _ => {
                return Err(
                    gpu::Error::WrongDirection { name: instruction.name(), direction }.into()
                );
            }
        };
        let serve = |rule: &Rule| {
            let service = |masks| Service::new(rule.banks, masks, arch.lanes());
            (service(rule.phases), rule.pairs.then(|| service(&rule.phases[1..])))
        };
        Ok(Self {
            bytes,
            space,
            services: rules.iter().map(serve).collect(),
            idle: arch.is_amd().into(),
            doubts: rules
                .iter()
                .take(1)
                .filter_map(|rule| rule.doubt)
                .chain(arch.doubt())
                .collect(),
        })
    }

    /// The cost of one instruction, from the byte address of each lane of the warp.
    ///
    /// Law: in shared memory it is the sum over the phases of the most different words in one bank.
    pub(crate) fn cost(&self, addresses: &[i64]) -> Cost {
        match self.space {
            Space::Shared => self.served(addresses).0,
            _ => self.sectors(addresses),
        }
    }

    /// Each way in which these addresses may be served.
    pub(crate) fn services(&self, addresses: &[i64]) -> impl Iterator<Item = &Service> {
        self.services.iter().map(|(single, paired)| {
            paired.as_ref().filter(|_| are_paired(addresses)).unwrap_or(single)
        })
    }

    /// The cost in shared memory, and the service that has it.
    pub(crate) fn served(&self, addresses: &[i64]) -> (Cost, &Service) {
        let cost = |service: &Service| -> Cost {
            let phase = |lanes: &Vec<usize>| {
                let ways = i64::from(service.loads(lanes, addresses).into_iter().fold(0, u8::max));
                Cost {
                    ways,
                    excess: (ways - 1).max(0),
                    total: ways.max(self.idle),
                    useful_bytes: 0,
                }
            };
            service.phases.iter().map(phase).sum()
        };
        let costs = self.services(addresses).map(|service| (cost(service), service));
        costs.max_by_key(|(cost, _)| (cost.excess, cost.total)).expect("shared memory has a rule")
    }

    fn sectors(&self, addresses: &[i64]) -> Cost {
        let mut vectors: Vec<_> = addresses.iter().copied().filter(|&it| it != INACTIVE).collect();
        vectors.sort_unstable();
        vectors.dedup();
        let useful_bytes = vectors.len() as i64 * self.bytes;
        let total =
            vectors.chunk_by(|a, b| a.div_euclid(SECTOR) == b.div_euclid(SECTOR)).count() as i64;
        Cost { ways: 0, excess: total - (useful_bytes + SECTOR - 1) / SECTOR, total, useful_bytes }
    }
}

/// Whether every lane shares its address with its neighbour, or every lane with the next but one.
fn are_paired(addresses: &[i64]) -> bool {
    let agree = |a: i64, b: i64| a == b || a == INACTIVE || b == INACTIVE;
    [1, 2]
        .iter()
        .any(|x| (0..addresses.len()).all(|lane| agree(addresses[lane], addresses[lane ^ x])))
}
