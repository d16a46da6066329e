//! Whether a file that git ignores can be made again. It is taken to, unless something says otherwise.

use std::path::Path;

use super::Judge;
use super::git_files::rule_names;
use crate::command_guard::paths::{file_name, head};
use crate::command_guard::rulebook::{any_of, wildcard};
use crate::shared::fs::{read_hint, slashed};
use crate::shared::git::{self, checkout_top};

/// What a comment in `.gitignore` says of files that have no other copy, and of those that a tool makes.
const SAYS_KEEP: &str = "*{by hand,hand-,handwritten,only cop,no other cop,no backup,not backed,irreplaceable,not delete,don't delete,never delete,collected,uploaded}*|*{not,n't,cannot} be re{generated,built,created,produced,made}*";
const SAYS_MADE: &str =
    "*{generated,rebuilt,build output,built by,compiled,cache,downloaded by,fetched by,recreated}*";
/// Folders that a tool fills, where git ignores them.
const MADE_FOLDERS: &str = "{,_,__,.}{generated,gen,codegen}{,__}|*[-_.]{generated,cache,build,dist}|vendor|deps|third_party|staticfiles|api|api-docs|apidocs|reference";
/// Tables, recordings, drawings and measurements.
const RECORDS: &str = "*.{csv,tsv,jsonl,ndjson,parquet,pdf,rtf,epub,eml,mbox,jpg,jpeg,tif,tiff,raw,mp3,mp4,mkv,ogg,mid,als,flp,dwg,dxf,step,stl,f3d,gpx,shp,gpkg,las,fcs,dcm,nii,nii.gz,edf,fits,fastq,fastq.gz,bam,vcf,mat,nc,hdf5,rds,rdata,dta,pcap,ofx,qif}";
/// What compilers and other tools leave beside their input.
const PRODUCTS: &str = "*.{js,mjs,cjs,ts,map,css,html,json,xml,txt,out,py,go,rs,c,h,d,a,so,dll,exe,wasm,jar,lock,aux,bbl,blg,toc,fls,fdb_latexmk,gz,zip,png,svg,pkl,idx}";
const OUTPUT_FOLDERS: &str = ".*|*{output,result,report,artifact,download,snapshot,screenshot,thumb,render,preview,fixture,sample,test,bench}*|*[-_]out|bin|public|static|site|www|docs|figures|plots|processed|derived|interim";
/// A file is made from its namesake with one of these endings.
const SOURCES: &str = "tex typ md qmd Rmd adoc svg dot scad ly py";
const MOST_SEARCHES: usize = 16;
/// A folder with one of these is a cache, a Python environment, a package or a built site.
const MARKERS: [&str; 6] = [
    "ArtifactDB",
    "CACHEDIR.TAG",
    "pyvenv.cfg",
    "conda-meta",
    "CMakeCache.txt",
    "index.html",
];
/// A folder with one of these is a database server's.
const STORE_MARKERS: [&str; 4] = ["PG_VERSION", "ibdata1", "WiredTiger", ".minio.sys"];

/// What the top `.gitignore` says about an ignored file or folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remark {
    Keep,
    Made,
    Nothing,
}

impl Remark {
    pub fn on(top: &Path) -> Self {
        let Some(root) = top.parent().and_then(checkout_top) else {
            return Self::Nothing;
        };
        let (rules, name) = (
            read_hint(&root.join(".gitignore")),
            slashed(top.strip_prefix(root).unwrap_or(top)),
        );
        let rules: Vec<_> = rules.lines().collect();
        let at = rules.iter().position(|rule| rule_names(rule, &name));
        let above = rules[..at.unwrap_or(0)]
            .iter()
            .rev()
            .take_while(|line| !line.trim().is_empty());
        // A heading such as "Generated" often stands over more than it means, so it covers one line.
        match above.enumerate().find(|(_, line)| line.starts_with('#')) {
            Some((_, comment)) if any_of(SAYS_KEEP, comment) => Self::Keep,
            Some((0, comment)) if any_of(SAYS_MADE, comment) => Self::Made,
            _ => Self::Nothing,
        }
    }
}

fn says_generated(file: &Path) -> bool {
    any_of("*.{md,sql,tex}", &slashed(file))
        && crate::command_guard::paths::says_generated(&head(file))
}

/// Whether the Makefile beside `top` has a rule for the file. A database gains rows after it is made.
fn is_make_target(file: &Path, top: &Path) -> bool {
    let folder = top.parent().unwrap_or(top);
    let name = slashed(file.strip_prefix(folder).unwrap_or(file));
    let makes_it = |line: &str| {
        let targets = line
            .split_once(':')
            .filter(|(_, rest)| !line.starts_with(['\t', '#']) && !rest.starts_with('='));
        targets.is_some_and(|(targets, _)| {
            !targets.contains('=')
                && targets
                    .split(' ')
                    .any(|it| it.contains(['/', '.']) && wildcard(&it.replace('%', "*"), &name))
        })
    };
    !any_of("*.{db,sqlite,sqlite3,duckdb}", &name)
        && read_hint(&folder.join("Makefile")).lines().any(makes_it)
}

impl Judge<'_> {
    /// `top` is the ignored file itself, or the ignored folder that holds it.
    pub(super) fn is_irreplaceable(&self, file: &Path, top: &Path, remark: Remark) -> bool {
        let above = || file.ancestors().take_while(|above| above.starts_with(top));
        let has =
            |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
        let is_listed = |path: &Path| self.lists.irreplaceable.names(&self.spelled(path));
        let is_made = || {
            above()
                .skip(1)
                .any(|it| any_of(MADE_FOLDERS, file_name(&slashed(it))))
                || (!is_listed(top) && has(top, &MARKERS))
                || says_generated(file)
        };
        match remark {
            Remark::Keep => true,
            Remark::Made => false,
            Remark::Nothing => {
                let is_known = above().any(is_listed)
                    || file.parent().is_some_and(|it| has(it, &STORE_MARKERS));
                (is_known || self.looks_collected(file))
                    && !is_made()
                    && !is_make_target(file, top)
                    && (is_known || !self.is_mentioned(top))
            }
        }
    }

    /// Whether a file is of a kind, or in a place, where people keep what they have gathered.
    fn looks_collected(&self, file: &Path) -> bool {
        let Some(inside) = checkout_top(file).and_then(|root| file.strip_prefix(root).ok()) else {
            return false;
        };
        let (name, folders) = (slashed(inside), || inside.ancestors().skip(1).map(slashed));
        let is_listed = |folder: String| self.lists.irreplaceable.names(&folder);
        (any_of(RECORDS, &name)
            || (!any_of(PRODUCTS, &name) && file.extension().is_some() && folders().any(is_listed)))
            && !folders().any(|it| any_of(OUTPUT_FOLDERS, file_name(&it)))
            && !any_of("*{report,result,output,coverage,cache}*", file_name(&name))
            && !SOURCES
                .split(' ')
                .any(|ending| file.with_extension(ending).exists())
    }

    /// Whether the project's code or settings name an ignored folder, or an ignored file's kind, and so may make it.
    fn is_mentioned(&self, top: &Path) -> bool {
        let word = match top.extension().filter(|_| top.is_file()) {
            Some(ending) => format!(".{}", ending.to_string_lossy()),
            None => file_name(&slashed(top)).to_owned(),
        };
        let mut known = self.mentioned.borrow_mut();
        if known.len() >= MOST_SEARCHES && !known.contains_key(&word) {
            return false;
        }
        *known.entry(word).or_insert_with_key(|word| {
            let search = [
                "grep",
                "-lIF",
                "-e",
                word,
                "--",
                ":!*ignore",
                ":!*.md",
                ":!.gitattributes",
            ];
            matches!(git::text(checkout_top(top).unwrap_or(top), search), Ok(Some(files)) if !files.is_empty())
        })
    }
}
