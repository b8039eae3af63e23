//! Parquet files, read a column at a time.

use std::collections::HashSet;

use foldwise_core::table::number::{EXACT_WHOLE, spell};
use foldwise_core::table::{Cells, Column, Decimal, Origin, Values, date, limits};
use foldwise_core::{Error, Result, Row, text};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
    Int96Type,
};
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use crate::bytes::{check_unpacked, damaged};
use crate::guard::guarded;

const BATCH: usize = 1 << 16;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("Parquet", cause)
}

pub fn read(bytes: Vec<u8>, origin: &mut Origin) -> Result<Vec<Column>> {
    origin.format = Some("Parquet".into());
    guarded("Parquet", || {
        let file = SerializedFileReader::new(::bytes::Bytes::from(bytes)).map_err(unreadable)?;
        let (metadata, groups) = (file.metadata().file_metadata(), file.metadata().row_groups());
        let rows = groups.iter().fold(0_usize, |rows, group| rows.saturating_add(group.num_rows() as usize));
        limits::check_size(rows, metadata.schema_descr().num_columns())?;
        check_unpacked(
            groups.iter().fold(0, |size: u64, group| size.saturating_add(group.total_byte_size() as u64)),
        )?;
        let (mut columns, pandas) = (Vec::new(), pandas_metadata(metadata).unwrap_or_default());
        let readers = (0..groups.len()).map(|group| file.get_row_group(group).map_err(unreadable));
        let readers = readers.collect::<Result<Vec<_>>>()?;
        let described = pandas["columns"].as_array().into_iter().flatten();
        let categorical: HashSet<&str> = described
            .filter(|column| column["pandas_type"] == "categorical")
            .filter_map(|column| column["field_name"].as_str())
            .collect();
        for (index, column) in metadata.schema_descr().columns().iter().enumerate() {
            let name = column.path().string();
            if column.max_rep_level() == 0 {
                let read = Leaf { groups: &readers, index, column }.read(name)?;
                let cells = (0..read.rows() as Row).map(|row| read.as_written().cell(row));
                let declared = categorical.contains(&*read.name).then(|| Column::declared(&read.name, cells));
                columns.push(declared.unwrap_or(read));
            } else {
                origin
                    .notes
                    .push(text!("Skipped \"{name}\", a column of lists.", "已跳过列表类型的列“{name}”。"));
            }
        }
        // pandas stores its index last, where it would pass for the target.
        let index = || pandas["index_columns"].as_array().into_iter().flatten();
        columns.sort_by_key(|column| !index().any(|name| *name == *column.name));
        Ok(columns)
    })
}

fn pandas_metadata(metadata: &FileMetaData) -> Option<serde_json::Value> {
    let pandas = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?;
    serde_json::from_str(pandas.value.as_ref()?).ok()
}

/// One flat column of a file.
struct Leaf<'a> {
    groups: &'a [Box<dyn RowGroupReader + 'a>],
    index: usize,
    column: &'a ColumnDescriptor,
}

impl Leaf<'_> {
    fn read(&self, name: String) -> Result<Column> {
        let is_unsigned =
            matches!(self.column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        match self.column.physical_type() {
            Type::DOUBLE => self.numbers::<DoubleType>(name, |value| *value),
            Type::FLOAT => self.numbers::<FloatType>(name, |value| (*value).into()),
            Type::BOOLEAN => self.text::<BoolType>(name, bool::to_string),
            Type::INT96 => self.text::<Int96Type>(name, |time| date::spell(time.to_millis() as f64 / 1e3)),
            Type::INT32 => {
                self.whole::<Int32Type>(name, |&n| if is_unsigned { (n as u32).into() } else { n.into() })
            }
            Type::INT64 => {
                self.whole::<Int64Type>(name, |&n| if is_unsigned { (n as u64).into() } else { n.into() })
            }
            Type::BYTE_ARRAY => self.binary::<ByteArrayType>(name, |value| value.data()),
            Type::FIXED_LEN_BYTE_ARRAY => self.binary::<FixedLenByteArrayType>(name, |value| value.data()),
        }
    }

    /// Whole numbers also stand for decimals, dates and times.
    fn whole<T: DataType>(&self, name: String, widen: impl Fn(&T::T) -> i128) -> Result<Column> {
        let seconds = match (self.column.logical_type_ref(), self.column.converted_type()) {
            (_, ConvertedType::DECIMAL) => return self.numbers::<T>(name, |value| self.scaled(widen(value))),
            (_, ConvertedType::DATE) => date::DAY,
            (_, ConvertedType::TIMESTAMP_MILLIS) => 1e-3,
            (_, ConvertedType::TIMESTAMP_MICROS) => 1e-6,
            (Some(LogicalType::Timestamp(stamp)), _) => match stamp.unit {
                TimeUnit::MILLIS => 1e-3,
                TimeUnit::MICROS => 1e-6,
                TimeUnit::NANOS => 1e-9,
            },
            _ => {
                let column = self.numbers::<T>(name.clone(), |value| widen(value) as f64)?;
                let is_exact = matches!(&column.values, Values::Numbers(numbers) if !numbers.iter().any(|n| n.abs() >= EXACT_WHOLE));
                return if is_exact {
                    Ok(column)
                } else {
                    self.text::<T>(name, |value| widen(value).to_string())
                };
            }
        };
        self.text::<T>(name, |value| date::spell(widen(value) as f64 * seconds))
    }

    fn binary<T: DataType>(&self, name: String, data: impl Fn(&T::T) -> &[u8]) -> Result<Column> {
        let big_endian = |bytes: &[u8]| {
            let sign = if bytes.first().is_some_and(|first| *first >= 0x80) { -1 } else { 0 };
            bytes.iter().fold(sign, |whole: i128, byte| whole << 8 | i128::from(*byte))
        };
        match (self.column.logical_type_ref(), self.column.converted_type()) {
            (_, ConvertedType::DECIMAL) => {
                self.numbers::<T>(name, |value| self.scaled(big_endian(data(value))))
            }
            (Some(LogicalType::Float16), _) => self.text::<T>(name, |value| match *data(value) {
                [low, high] => spell(half::f16::from_le_bytes([low, high]).into()),
                _ => String::new(),
            }),
            _ => self.text::<T>(name, |value| match std::str::from_utf8(data(value)) {
                Ok(text) => text.to_owned(),
                Err(_) => data(value).escape_ascii().to_string(),
            }),
        }
    }

    /// Parsing gives the float nearest to a decimal, which dividing need not.
    fn scaled(&self, whole: i128) -> f64 {
        format!("{whole}e-{}", self.column.type_scale()).parse().unwrap_or(f64::NAN)
    }

    fn numbers<T: DataType>(&self, name: String, number: impl Fn(&T::T) -> f64) -> Result<Column> {
        let mut numbers = Vec::new();
        self.each_value::<T>(|value| {
            numbers.push(value.map_or(f64::NAN, &number));
            Ok(())
        })?;
        Ok(Column::numbers(name, numbers))
    }

    fn text<T: DataType>(&self, name: String, spell: impl Fn(&T::T) -> String) -> Result<Column> {
        let (mut cells, mut size) = (Cells::default(), 0);
        self.each_value::<T>(|value| {
            let cell = value.map(&spell).unwrap_or_default();
            cells.push(&cell);
            size += cell.len() as u64;
            check_unpacked(size)
        })?;
        Ok(Column::typed_with_text(&name, &cells, Decimal::default()))
    }

    fn each_value<T: DataType>(&self, mut take: impl FnMut(Option<&T::T>) -> Result<()>) -> Result<()> {
        let (mut levels, mut values, present) = (Vec::new(), Vec::new(), self.column.max_def_level());
        for group in self.groups {
            let mut reader =
                get_typed_column_reader::<T>(group.get_column_reader(self.index).map_err(unreadable)?);
            let mut left = group.metadata().num_rows() as usize;
            while left > 0 {
                let read = reader.read_records(left.min(BATCH), Some(&mut levels), None, &mut values);
                let rows = Some(read.map_err(unreadable)?.0).filter(|rows| *rows > 0);
                left -= rows.ok_or_else(|| unreadable("too few values"))?;
                levels.resize(rows.unwrap_or(0), present);
                let mut stored = values.iter();
                levels
                    .drain(..)
                    .try_for_each(|level| take((level == present).then(|| stored.next()).flatten()))?;
                values.clear();
            }
        }
        Ok(())
    }
}
