//! What all charts share: size, fonts, axes, legend, and labels that stay plain text.

use std::sync::Arc;

use kuva::backend::svg::SvgBackend;
use kuva::plot::legend::{LegendEntry, LegendPosition, LegendShape};
use kuva::plot::line::{LinePlot, LineStyle};
use kuva::render::layout::{AxisLabelOverlap, ComputedLayout, Layout, TickFormat};
use kuva::render::plots::Plot;
use kuva::render::render::{Primitive, Scene, TextAnchor, render_multiple};
use kuva::render::render_utils::compute_tick_step;
use kuva::render::theme::Theme;
use unicode_width::UnicodeWidthStr;

use super::palette;
use crate::plain::{shorten, visible};

/// At 96 pixels to the inch this fills the text width of a thesis, with letters of 10 points.
pub const WIDTH: f64 = 520.0;
pub const FONT_SIZE: u32 = 13;

/// kuva measures labels in DejaVu Sans, so only fonts that are no wider may stand before it.
const FONTS: &str = "Arial, Helvetica, 'Liberation Sans', 'DejaVu Sans', 'Noto Sans CJK SC', 'Microsoft YaHei', \
                     'PingFang SC', sans-serif";

const WIDEST_TITLE: usize = 44;
const WIDEST_LEGEND_LABEL: usize = 40;
const REFERENCE_DASHES: &str = "5 3";

/// A finished chart.
pub struct Drawing(Scene);

impl Drawing {
    pub fn width(&self) -> f64 {
        self.0.width
    }

    /// Adds a line of `words` below the chart.
    pub fn add_footing(&mut self, words: &str) {
        let Self(scene) = self;
        scene.height += 1.6 * f64::from(FONT_SIZE);
        scene.elements.push(Primitive::Text {
            x: scene.width / 2.0,
            y: scene.height - 0.5 * f64::from(FONT_SIZE),
            content: words.into(),
            size: FONT_SIZE,
            anchor: TextAnchor::Middle,
            rotate: None,
            bold: false,
            color: None,
        });
    }

    pub fn svg(&self) -> String {
        // kuva writes no view box, without which a page cannot scale the chart.
        let scalable = format!(r#"<svg viewBox="0 0 {} {}" "#, self.0.width, self.0.height);
        SvgBackend::new().render_scene(&self.0).replacen("<svg ", &scalable, 1)
    }
}

/// A numeric axis.
pub struct Axis {
    title: String,
    range: (f64, f64),
    step: f64,
}

impl Axis {
    /// An axis that covers `values`, and ends on round numbers.
    pub fn covering(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let ranges = values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
        let (mut low, mut high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        if high - low <= 1e-9 * high.abs() {
            (low, high) = if high == 0.0 { (0.0, 1.0) } else { (low - 0.1 * high.abs(), high) };
        }
        let step = compute_tick_step(low, high, 5);
        let range = ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        Self { title: label(title, WIDEST_TITLE), range, step }
    }

    /// An axis from 0 to 1.
    pub fn unit(title: &str) -> Self {
        Self::covering(title, [0.0, 1.0])
    }

    pub(super) fn range(&self) -> (f64, f64) {
        self.range
    }

    /// Every tick with the same number of decimals.
    fn tick_format(&self) -> TickFormat {
        let (step, largest) = (self.step, self.range.0.abs().max(self.range.1.abs()));
        let decimals = (0..=6).find(|&places| {
            let scaled = step * 10_f64.powi(places);
            scaled >= 0.99 && (scaled - scaled.round()).abs() < 1e-6
        });
        TickFormat::Custom(Arc::new(move |tick| {
            let tick = (tick / step).round() * step + 0.0;
            match decimals {
                Some(places) if largest < 1e7 => format!("{tick:.*}", places as usize),
                _ if tick == 0.0 => "0".into(),
                _ => format!("{:e}", format!("{tick:.11e}").parse().unwrap_or(tick)),
            }
        }))
    }
}

/// Users' words as a label of at most `width` columns. kuva would read `$...$` as mathematics.
pub fn label(words: &str, width: usize) -> String {
    shorten(&visible(words), width).replace('$', "\\$")
}

/// A generous guess at the pixels that the widest of `labels` takes.
pub fn pixels(labels: &[String]) -> f64 {
    labels.iter().map(|label| label.width()).max().unwrap_or(0) as f64 * 0.6 * f64::from(FONT_SIZE)
}

/// A chart being put together.
pub struct Canvas {
    pub layout: Layout,
    plots: Vec<Plot>,
    legend: Vec<LegendEntry>,
    fills: Vec<String>,
}

impl Canvas {
    pub fn new() -> Self {
        let theme = Theme { grid_color: "#e4e4e4".into(), text_color: palette::INK.into(), ..Theme::light() };
        let layout = Layout::new((0.0, 1.0), (0.0, 1.0))
            .with_theme(theme)
            .with_width(WIDTH)
            .with_font_family(FONTS)
            .with_label_size(FONT_SIZE + 1)
            .with_tick_size(FONT_SIZE)
            .with_body_size(FONT_SIZE)
            .with_legend_position(LegendPosition::OutsideBottomColumns)
            .with_legend_entry_limit(0)
            .with_legend_box(false);
        Self { layout, plots: Vec::new(), legend: Vec::new(), fills: Vec::new() }
    }

    pub fn x_axis(&mut self, axis: &Axis) {
        self.layout.x_label_overlap = AxisLabelOverlap::Thin;
        self.x_extent(&axis.title, axis.range);
        (self.layout.x_tick_step, self.layout.x_tick_format) = (Some(axis.step), axis.tick_format());
    }

    pub fn y_axis(&mut self, axis: &Axis) {
        self.y_extent(&axis.title, axis.range);
        (self.layout.y_tick_step, self.layout.y_tick_format) = (Some(axis.step), axis.tick_format());
    }

    /// Names the positions 1, 2, ... from the left, slanted when the names would touch.
    pub fn x_names(&mut self, title: &str, names: Vec<String>) {
        self.x_extent(&label(title, WIDEST_TITLE), (0.5, names.len() as f64 + 0.5));
        let room = ComputedLayout::from_layout(&self.layout).plot_width() / names.len() as f64;
        if pixels(&names) > room {
            self.layout.x_tick_rotate = Some(if room < 24.0 { -60.0 } else { -35.0 });
        }
        self.layout.x_categories = Some(names);
    }

    /// Names the positions n, n - 1, ..., 1, so that the first name is at the top.
    pub fn y_names(&mut self, title: &str, mut names: Vec<String>) {
        self.y_extent(&label(title, WIDEST_TITLE), (0.5, names.len() as f64 + 0.5));
        names.reverse();
        self.layout.y_categories = Some(names);
    }

    fn x_extent(&mut self, title: &str, range: (f64, f64)) {
        self.layout.x_label = (!title.is_empty()).then(|| title.to_owned());
        (self.layout.x_range, self.layout.x_axis_min, self.layout.x_axis_max) =
            (range, Some(range.0), Some(range.1));
    }

    fn y_extent(&mut self, title: &str, range: (f64, f64)) {
        self.layout.y_label = (!title.is_empty()).then(|| title.to_owned());
        (self.layout.y_range, self.layout.y_axis_min, self.layout.y_axis_max) =
            (range, Some(range.0), Some(range.1));
    }

    pub fn add(&mut self, plot: impl Into<Plot>) {
        self.plots.push(plot.into());
    }

    /// Adds a dark dashed line to compare the data with.
    pub fn reference(&mut self, ends: [(f64, f64); 2]) {
        let dashed = LineStyle::Custom(REFERENCE_DASHES.into());
        self.add(
            LinePlot::new()
                .with_data(ends)
                .with_color(palette::INK)
                .with_stroke_width(1.3)
                .with_line_style(dashed),
        );
    }

    /// Says in the legend what the reference line is.
    pub fn name_reference(&mut self, name: &str) {
        self.name(name, palette::INK, LegendShape::Line, Some(REFERENCE_DASHES));
    }

    /// Adds an entry to the legend.
    pub fn name(&mut self, name: &str, paint: &str, shape: LegendShape, dashes: Option<&str>) {
        let (label, dasharray) = (label(name, WIDEST_LEGEND_LABEL), dashes.map(Into::into));
        self.legend.push(LegendEntry { label, color: paint.into(), shape, dasharray });
    }

    /// The paint of a hatched area, which also joins the legend as `name`.
    ///
    /// `chart` keeps its identifier apart from those of other charts on the same page.
    pub fn hatched(&mut self, chart: &str, style: usize, name: &str) -> String {
        let id = format!("{chart}-fill-{style}");
        self.fills.push(palette::hatching(&id, style));
        let paint = format!("url(#{id})");
        self.name(name, &paint, LegendShape::Rect, None);
        paint
    }

    /// Draws the chart with a plot area `height` pixels high.
    pub fn draw(self, height: f64) -> Drawing {
        self.draw_then(height, |_, _| {})
    }

    /// As [`draw`](Self::draw), with a last step that adds what kuva has no option for.
    pub fn draw_then(self, height: f64, finish: impl FnOnce(&mut Scene, &ComputedLayout)) -> Drawing {
        let mut layout =
            if self.legend.is_empty() { self.layout } else { self.layout.with_legend_entries(self.legend) };
        let natural = ComputedLayout::from_layout(&layout);
        layout.height = Some((natural.height - natural.plot_height() + height).ceil());
        let computed = ComputedLayout::from_layout(&layout);
        let mut scene = render_multiple(self.plots, layout);
        // The axes cover the data, so clipping would only halve the lines that run along an edge.
        scene.elements.retain(|element| !matches!(element, Primitive::ClipStart { .. } | Primitive::ClipEnd));
        scene.defs = self.fills;
        finish(&mut scene, &computed);
        Drawing(scene)
    }
}
