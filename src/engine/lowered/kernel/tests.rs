//! The builder against plain arithmetic, and the two tiers against each other.

use oorandom::Rand64;

use super::program::{Register, Statement};
use super::*;
use crate::base::meter::Clock;

const OUT: ListId = ListId(0);
const TABLE: TableId = TableId(0);
const TIERS: [Compiling; 2] = [Compiling::Never, Compiling::Always];
const OPERATORS: [Binary; 16] = [
    Binary::Add,
    Binary::Subtract,
    Binary::Multiply,
    Binary::Divide,
    Binary::And,
    Binary::Or,
    Binary::Xor,
    Binary::ShiftLeft,
    Binary::ShiftRight,
    Binary::Min,
    Binary::Max,
    Binary::Equal,
    Binary::NotEqual,
    Binary::Less,
    Binary::AtMost,
    Binary::Below,
];

fn memory(width: Width, length: usize) -> Memory {
    let mut memory = Memory::default();
    memory.provide(0, 1, 1);
    memory.table_mut(TABLE).zeros(width, length);
    memory
}

fn emit(code: &mut Builder, label: Option<Label<Value>>, record: Vec<Value>) {
    code.emit(Emit {
        when: Value::TRUE,
        label,
        list: OUT,
        record,
    });
}

fn run(
    program: &Program,
    compiling: Compiling,
    batch: &[u64],
    memory: &mut Memory,
) -> Result<Vec<u64>, Failed> {
    let mut kernel = Kernel::new(program.clone(), compiling);
    kernel.run(batch, memory, &Clock::default().into())?;
    assert_eq!(
        kernel.is_compiled(),
        cfg!(feature = "jit") && compiling == Compiling::Always
    );
    Ok(memory.list(OUT).to_vec())
}

#[test]
fn simplifying_keeps_every_value() {
    const NODES: usize = 70;
    const RANGES: [Range; 3] = [
        Range::new(0, 9),
        Range::new(-40, 3000),
        Range::new(-(1 << 62), 1 << 62),
    ];
    const CONSTANTS: [i64; 10] = [0, 1, -1, 2, 3, 7, 8, 63, 1000, i64::MAX];
    for seed in 0..300 {
        let mut random = Rand64::new(seed);
        let mut pick = |count: usize| random.rand_range(0..count as u64) as usize;
        let mut code = Builder::new();
        // Each value, with what it should be for each node.
        let mut pool: Vec<(Value, Vec<i64>)> = Vec::new();
        for (word, range) in RANGES.into_iter().enumerate() {
            let numbers = (0..NODES)
                .map(|_| range.low + pick(range.high.abs_diff(range.low) as usize) as i64);
            pool.push((code.input(word, range), numbers.collect()));
        }
        code.enumerate(pool[0].0, &(0..10).collect());
        let batch: Vec<u64> = (0..NODES)
            .flat_map(|node| [0, 1, 2].map(|word| pool[word].1[node] as u64))
            .collect();
        for _ in 0..4 {
            let number = CONSTANTS[pick(CONSTANTS.len())];
            pool.push((code.constant(number), vec![number; NODES]));
        }
        for _ in 0..40 {
            let [(a, left), (b, right), (c, third)] =
                [(); 3].map(|()| pool[pick(pool.len())].clone());
            let each = |value: &dyn Fn(usize) -> i64| (0..NODES).map(value).collect::<Vec<_>>();
            let op = OPERATORS[pick(OPERATORS.len())];
            pool.push(if pick(5) == 0 {
                let test = code.less(a, b);
                (
                    code.select(test, b, c),
                    each(&|node| {
                        if left[node] < right[node] {
                            right[node]
                        } else {
                            third[node]
                        }
                    }),
                )
            } else {
                (
                    code.binary(op, a, b),
                    each(&|node| op.apply(left[node], right[node])),
                )
            });
        }
        emit(
            &mut code,
            None,
            pool.iter().map(|(value, _)| *value).collect(),
        );
        let program = code.finish(RANGES.len());
        let expected: Vec<u64> = (0..NODES)
            .flat_map(|node| pool.iter().map(move |(_, numbers)| numbers[node] as u64))
            .collect();
        for compiling in TIERS {
            assert_eq!(
                run(&program, compiling, &batch, &mut memory(Width::U8, 0)),
                Ok(expected.clone()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn division_rounds_down() {
    let mut code = Builder::new();
    let [dividend, divisor] = [0, 1].map(|word| code.input(word, Range::new(-9, 9)));
    let (quotient, remainder) = code.divide_down(dividend, divisor);
    emit(&mut code, None, vec![quotient, remainder]);
    let program = code.finish(2);
    let batch = [7, 2, -7, 2, 7, -2, -7, -2, -6, 3].map(|number: i64| number as u64);
    let expected = [3, 1, -4, 1, -4, -1, 3, -1, -2, 0].map(|number: i64| number as u64);
    for compiling in TIERS {
        assert_eq!(
            run(&program, compiling, &batch, &mut memory(Width::U8, 0)).unwrap(),
            expected
        );
    }
}

/// Each node offers the three numbers after it, in a loop.
#[test]
fn labels_are_left_in_the_order_of_the_nodes() {
    let mut code = Builder::new();
    let node = code.input(0, Range::new(0, 9));
    let step = code.variable(Value::ONE, Range::new(1, 4));
    code.open_loop();
    let taken = code.read(step);
    let has_more = code.with(Binary::AtMost, taken, 3);
    code.keep_on_while(has_more);
    let index = code.add(node, taken);
    emit(
        &mut code,
        Some(Label::Claim {
            table: TABLE,
            index,
            tag: Value::ONE,
        }),
        vec![index, node],
    );
    let next = code.add(taken, Value::ONE);
    code.assign(step, next);
    code.close_loop(4);
    let program = code.finish(1);
    for compiling in TIERS {
        let records = run(&program, compiling, &[0, 2, 1], &mut memory(Width::U8, 6));
        assert_eq!(records.unwrap(), [1, 0, 2, 0, 3, 0, 4, 2, 5, 2]);
        assert_eq!(
            run(&program, compiling, &[3], &mut memory(Width::U8, 6)),
            Err(Failed)
        );
    }
}

#[test]
fn a_wrong_range_fails_the_batch() {
    let mut code = Builder::new();
    let index = code.input(0, Range::new(0, 3));
    let item = code.load(TABLE, Width::U32, index, Range::ANY);
    emit(&mut code, None, vec![item]);
    let program = code.finish(1);
    for compiling in TIERS {
        assert_eq!(
            run(&program, compiling, &[3], &mut memory(Width::U32, 4)),
            Ok(vec![0])
        );
        for index in [4, u64::MAX, 1 << 62] {
            assert_eq!(
                run(&program, compiling, &[index], &mut memory(Width::U32, 4)),
                Err(Failed)
            );
        }
    }
}

/// Compiled code has one check for indices that lie a constant apart.
#[test]
fn neighbours_fail_the_batch_only_if_one_that_is_read_lies_outside() {
    let mut code = Builder::new();
    let index = code.input(0, Range::ANY);
    let emit_item = |code: &mut Builder, offset: i64| {
        let neighbour = code.with(Binary::Add, index, offset);
        let item = code.load(TABLE, Width::U32, neighbour, Range::ANY);
        emit(code, None, vec![item]);
    };
    for offset in [1, -2, 3, -1] {
        emit_item(&mut code, offset);
    }
    let is_low = code.with(Binary::Less, index, 4);
    code.open_if();
    emit_item(&mut code, 7);
    code.close_if(is_low);
    let program = code.finish(1);
    for compiling in TIERS {
        let passes = |index: &i64| {
            let mut memory = memory(Width::U32, 10);
            run(&program, compiling, &[*index as u64], &mut memory).is_ok()
        };
        let indices = (-5..15).chain([i64::MIN, i64::MAX - 1, i64::MAX]);
        assert_eq!(indices.filter(passes).collect::<Vec<_>>(), [2, 4, 5, 6]);
    }
}

/// Each node appends its own number, for so many rounds.
fn appending(rounds: i64, most_rounds: u64) -> Program {
    let mut code = Builder::new();
    let node = code.input(0, Range::ANY);
    let count = code.variable(Value::ZERO, Range::new(0, rounds));
    code.open_loop();
    let done = code.read(count);
    let has_more = code.with(Binary::Less, done, rounds);
    code.keep_on_while(has_more);
    emit(&mut code, None, vec![node]);
    let next = code.add(done, Value::ONE);
    code.assign(count, next);
    code.close_loop(most_rounds);
    code.finish(1)
}

#[test]
fn a_loop_gets_no_room_for_a_worst_case_that_never_comes() {
    for compiling in TIERS {
        let records = run(
            &appending(2, u64::MAX),
            compiling,
            &[7],
            &mut memory(Width::U8, 0),
        );
        assert_eq!(records, Ok(vec![7, 7]));
    }
}

#[test]
fn one_node_is_held_to_the_memory_limit() {
    let meter = Meter::new(Clock::default(), 1 << 20);
    for compiling in TIERS {
        let mut memory = memory(Width::U8, 0);
        let mut kernel = Kernel::new(appending(1 << 40, 1 << 41), compiling);
        assert_eq!(kernel.run(&[7], &mut memory, &meter), Err(Failed));
        assert!(memory.bytes() < 2 << 20);
    }
}

#[test]
fn an_endless_loop_ends_in_both_tiers() {
    let mut code = Builder::new();
    code.open_loop();
    for _ in 0..100 {
        code.variable(Value::ZERO, Range::ANY);
    }
    code.close_loop(u64::MAX);
    let program = code.finish(1);
    for compiling in TIERS {
        let clock = Clock::default();
        let meter = Meter::from(clock.clone());
        let mut kernel = Kernel::new(program.clone(), compiling);
        let mut memory = memory(Width::U8, 0);
        // An empty batch has it compiled while there is still time.
        assert_eq!(kernel.run(&[], &mut memory, &meter), Ok(()));
        clock.abandon();
        assert_eq!(kernel.run(&[0], &mut memory, &meter), Err(Failed));
    }
}

#[test]
fn malformed_programs_are_refused() {
    let first = Register(0);
    let define = |term| Statement::Let(first, term);
    let one = || define(Term::Constant(1));
    let stop = || Statement::While(first);
    let verdict = |body| {
        let program = Program {
            inputs: 1,
            registers: 2,
            body,
            ..Program::default()
        };
        program.verify()
    };
    assert_eq!(verdict(vec![one(), Statement::Loop(vec![stop()])]), Ok(()));
    let in_branch = Statement::If(first, vec![stop()]);
    let look_up = Statement::Let(Register(1), Term::LookUp([1, 2, 3].into(), first));
    for (body, words) in [
        (vec![define(Term::Input(1))], "input"),
        (vec![one(), Statement::Loop(vec![in_branch])], "`While`"),
        (vec![one(), stop()], "`While`"),
        (
            vec![
                Statement::Loop(vec![one(), stop()]),
                Statement::Check(first),
            ],
            "no value",
        ),
        (vec![one(), look_up], "power of two"),
    ] {
        assert!(verdict(body).unwrap_err().contains(words), "{words}");
    }
}
