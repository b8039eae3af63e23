//! MATLAB files: sets the variables that have one row per sample side by side.

mod elements;

use calamine::Data;
use elements::{Array, Items, variables};
use foldwise_core::table::{Column, Origin, listing};
use foldwise_core::{Result, data_error, text, usage_error};

use crate::ReadOptions;
use crate::bytes::check_expanded;
use crate::grid::{self, read_grid};

type Variable = (String, Array);

/// Variables with such a name go last, where the target is expected.
const TARGET_NAMES: [&str; 9] =
    ["y", "label", "labels", "class", "classes", "target", "targets", "gnd", "species"];

pub fn read(bytes: &[u8], options: &ReadOptions, origin: &mut Origin) -> Result<Vec<Column>> {
    if bytes.starts_with(b"MATLAB 7.3") {
        return Err(data_error!(
            "this MAT-file is of version 7.3, which foldwise does not read; in MATLAB, load it and run save('data.mat', '-v7')",
            "这是 7.3 版的 MAT 文件，foldwise 不能读取；请在 MATLAB 中载入后运行 save('data.mat', '-v7')"
        ));
    }
    origin.format = Some("MAT".into());
    let mut arrays = Vec::new();
    flatten(variables(bytes)?, "", &mut arrays);
    if let Some(wanted) = &options.sheet {
        arrays = named(arrays, wanted)?;
    }
    refuse_objects(&arrays)?;
    arrays.retain(|(_, array)| !matches!(array.items, Items::Other));
    let rows = count_samples(&arrays)?;
    // `s = load(...)` followed by `save` leaves a copy of every variable in a struct.
    let is_outside = |(name, array): &Variable| !name.contains('.') && width(array, rows) > Some(1);
    let takes_fields = options.sheet.is_some() || !arrays.iter().any(is_outside);
    let is_used =
        |(name, array): &Variable| width(array, rows).is_some() && (takes_fields || !name.contains('.'));
    let (mut used, mut unused): (Vec<_>, Vec<_>) = arrays.into_iter().partition(is_used);
    unused.retain(|(_, array)| options.sheet.is_some() || size(array) > 1);
    check_choice(&used, &unused, rows, options)?;
    if options.sheet.is_none() {
        used.sort_by_key(|(name, array)| {
            (TARGET_NAMES.contains(&name.to_lowercase().as_str()), width(array, rows) == Some(1))
        });
    }
    origin.sheet = Some(names(&used).join(","));
    if !unused.is_empty() {
        origin.notes.push(text!(
            "Skipped the variables {unused}; --sheet X,y chooses variables.",
            "已跳过变量 {unused}；可用 --sheet X,y 指定变量。",
            unused = listing(&names(&unused))
        ));
    }
    match &used[..] {
        [(_, Array { items: Items::Cells(cells), rows, columns })] => {
            let grid: Vec<Data> =
                (0..rows * columns).map(|at| cell(&cells[at % columns * rows + at / columns])).collect();
            read_grid(grid.chunks(*columns), options, origin)
        }
        _ => {
            options.refuse_all_but(&["--sheet"], "MAT")?;
            check_expanded(rows, used.iter().filter_map(|(_, array)| width(array, rows)).sum())?;
            used.iter().flat_map(|variable| columns(variable, rows)).collect()
        }
    }
}

fn names(variables: &[Variable]) -> Vec<&str> {
    variables.iter().map(|(name, _)| name.as_str()).collect()
}

/// Makes each field of a struct a variable of its own.
fn flatten(variables: Vec<Variable>, prefix: &str, flat: &mut Vec<Variable>) {
    for (name, array) in variables {
        match array.items {
            Items::Fields(fields) => flatten(fields, &format!("{prefix}{name}."), flat),
            _ => flat.push((format!("{prefix}{name}"), array)),
        }
    }
}

fn named(mut arrays: Vec<Variable>, wanted: &str) -> Result<Vec<Variable>> {
    let known = listing(&names(&arrays));
    let take = |wanted: &str| match arrays
        .iter()
        .position(|(name, array)| name == wanted && !matches!(array.items, Items::Other))
    {
        Some(position) => Ok(arrays.remove(position)),
        None => Err(usage_error!(
            "there is no matrix \"{wanted}\"; the variables are {known}",
            "没有矩阵“{wanted}”；现有的变量是 {known}",
            known = known
        )),
    };
    wanted.split(',').map(str::trim).map(take).collect()
}

/// An object may hold the labels, so reading the rest without it could give a wrong target.
fn refuse_objects(arrays: &[Variable]) -> Result<()> {
    let object = arrays.iter().find_map(|(name, array)| match &array.items {
        Items::Object(class) => Some((name, class)),
        _ => None,
    });
    let Some((name, class)) = object else { return Ok(()) };
    let export = if class.ends_with("table") {
        format!("writetable({name}, 'data.csv')")
    } else {
        format!("{name} = cellstr({name}); save('data.mat')")
    };
    Err(data_error!(
        "\"{name}\" is a MATLAB {class} object, which only MATLAB can read; export it there with {export}, or choose other variables with --sheet X,y",
        "“{name}”是 MATLAB 的 {class} 对象，只有 MATLAB 能读取；请在 MATLAB 中用 {export} 导出，或用 --sheet X,y 指定其他变量"
    ))
}

/// A row of a character matrix is one item.
fn shape(array: &Array) -> (usize, usize) {
    (array.rows, if matches!(array.items, Items::Text(_)) { 1 } else { array.columns })
}

fn size(array: &Array) -> usize {
    shape(array).0 * shape(array).1
}

/// The columns that `array` gives to a table of `rows`, upright or on its side.
fn width(array: &Array, rows: usize) -> Option<usize> {
    Some(shape(array)).filter(|shape| shape.0 == rows || shape.1 == rows).map(|_| size(array) / rows)
}

/// The rows of the largest array, or its columns when only those match another array's length.
fn count_samples(arrays: &[Variable]) -> Result<usize> {
    let Some((name, largest)) = arrays.iter().rev().max_by_key(|(_, array)| size(array)) else {
        return Err(data_error!(
            "the file holds no matrix; save the features and labels with save('data.mat', 'X', 'y')",
            "文件中没有矩阵；请用 save('data.mat', 'X', 'y') 保存特征和标签"
        ));
    };
    let (rows, columns) = shape(largest);
    let is_shared =
        |length| arrays.iter().any(|(other, array)| other != name && width(array, length).is_some());
    Ok(if rows == 1 || (columns > rows && is_shared(columns) && !is_shared(rows)) { columns } else { rows })
}

/// Refuses named variables that do not fit, and look-alike matrices such as a training and a test set.
fn check_choice(used: &[Variable], unused: &[Variable], rows: usize, options: &ReadOptions) -> Result<()> {
    let mut widths: Vec<usize> =
        used.iter().filter_map(|(_, array)| width(array, rows)).filter(|width| *width > 1).collect();
    widths.sort_unstable();
    match (&options.sheet, unused.first()) {
        (Some(_), Some((name, _))) => Err(data_error!(
            "\"{name}\" does not have {rows} rows like the others; choose variables with one row per sample",
            "“{name}”的行数不是 {rows}，与其他变量不一致；请选择每行一个样本的变量"
        )),
        (None, _) if widths.windows(2).any(|pair| pair[0] == pair[1]) => Err(data_error!(
            "the variables {used} could make more than one table; choose the features and labels, as in --sheet X,y",
            "变量 {used} 可以组成不止一张表；请像 --sheet X,y 这样指定特征和标签",
            used = listing(&names(used))
        )),
        _ => Ok(()),
    }
}

fn cell(array: &Array) -> Data {
    match &array.items {
        Items::Numbers(numbers) if numbers.len() == 1 => Data::Float(numbers[0]),
        Items::Text(lines) => Data::String(lines.concat()),
        _ => Data::Empty,
    }
}

/// A vector keeps its name, and the columns of a matrix `X` are `X1`, `X2` and so on.
fn columns((name, array): &Variable, rows: usize) -> impl Iterator<Item = Result<Column>> {
    let width = width(array, rows).unwrap_or(0);
    (0..width).map(move |column| {
        let name = if width == 1 { name.clone() } else { format!("{name}{}", column + 1) };
        let places =
            (0..rows).map(|row| if array.rows == rows { column * rows + row } else { row * width + column });
        match &array.items {
            Items::Numbers(numbers) => Ok(Column::numbers(name, places.map(|at| numbers[at]).collect())),
            Items::Text(lines) => Column::from_text(name, places.map(|at| &lines[at])),
            Items::Cells(cells) => Column::from_text(name, places.map(|at| grid::text(&cell(&cells[at])))),
            _ => Ok(Column::numbers(name, vec![f64::NAN; rows])),
        }
    })
}
