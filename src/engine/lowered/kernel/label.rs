//! What leaving a label means. Compiled code does the same without a branch.

use super::memory::with_item_type;
use super::{Failed, Label, Memory, TableId};

impl Label<i64> {
    /// Says whether it passes, and leaves the label if so.
    #[inline(always)]
    pub fn apply(&self, memory: &mut Memory) -> Result<bool, Failed> {
        #[inline(always)]
        fn item<T: bytemuck::Pod>(
            memory: &mut Memory,
            table: TableId,
            index: i64,
        ) -> Result<&mut T, Failed> {
            let items = memory.table_mut(table).items_mut::<T>();
            items.get_mut(index as usize).ok_or(Failed)
        }
        Ok(match *self {
            Self::Claim { table, index, tag } => {
                let byte = item::<u8>(memory, table, index)?;
                let passes = *byte == 0;
                *byte = if passes { tag as u8 } else { *byte };
                passes
            }
            Self::Tally {
                table,
                index,
                tag,
                counts,
                amount,
            } => {
                let byte = item::<u8>(memory, table, index)?;
                let passes = *byte == 0;
                if passes || *byte == tag as u8 {
                    *byte = tag as u8;
                    let count = item::<u64>(memory, counts, index)?;
                    *count = count.saturating_add(amount as u64);
                }
                passes
            }
            Self::Bit { table, index } => {
                let word = item::<u64>(memory, table, index >> 6)?;
                let bit = 1 << (index & 63);
                let passes = *word & bit == 0;
                *word |= bit;
                passes
            }
            Self::Raise {
                table,
                width,
                index,
                value,
            } => with_item_type!(width, Item => {
                let label = item::<Item>(memory, table, index)?;
                let passes = *label < value as Item;
                *label = (*label).max(value as Item);
                passes
            }),
        })
    }
}
