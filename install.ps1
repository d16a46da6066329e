# Installs hookpack for the current user.
#
#   HOOKPACK_INSTALL_DIR    where the binary goes (default: ~/.local/bin)
#   HOOKPACK_DOWNLOAD_URL   the folder that holds a release's archives
#
# The braces make this one command, so a download that is cut off runs none of it.
# Failures are thrown, since `exit` would close the terminal that ran `irm | iex`.
& {
Set-StrictMode -Version 3
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

# A release or a registry fills these in.
$download_url = ''
$checksums = ''
$registry_name = ''
$registry_url = ''
$registry_key = ''

function Get-Target([bool] $OnWindows) {
    # Windows on Arm runs x64 programs.
    if ($OnWindows -and [Environment]::Is64BitOperatingSystem) { return 'x86_64-pc-windows-msvc' }
    $platform = if ($OnWindows) { '32-bit Windows' } else { uname -sm }
    switch ($platform) {
        'Linux x86_64' { 'x86_64-unknown-linux-musl' }
        'Linux aarch64' { 'aarch64-unknown-linux-musl' }
        'Darwin arm64' { 'aarch64-apple-darwin' }
        'Darwin x86_64' { 'x86_64-apple-darwin' }
        default { throw "hookpack has no binary for $platform. Build it from source with cargo." }
    }
}

function Save-ReleaseFile([string] $Name, [string] $Folder) {
    $url = "$($download_url.TrimEnd('/'))/$Name" -as [uri]
    $allowed = $url -and $url.IsAbsoluteUri -and
        ($url.Scheme -in 'https', 'file' -or ($url.Scheme -eq 'http' -and $url.IsLoopback))
    if (-not $allowed) {
        throw "Will not download from $download_url. Use https://, file://, or http:// on loopback."
    }
    $path = [IO.Path]::Combine($Folder, $Name)
    # Unlike Invoke-WebRequest, this reads file:// and takes paths literally in every PowerShell.
    $client = [Net.WebClient]::new()
    if ($url.IsLoopback) { $client.Proxy = [Net.WebProxy]::new() }
    try {
        $client.DownloadFile($url, $path)
    } catch {
        throw "Cannot download ${url}: $($_.Exception.GetBaseException().Message) Nothing was installed."
    } finally {
        $client.Dispose()
    }
    $path
}

# Returns the name of the platform's archive, once it is downloaded and checked.
function Save-Archive([string] $Target, [string] $Folder) {
    $sums = if ($checksums) { $checksums } else { [IO.File]::ReadAllText((Save-ReleaseFile 'SHA256SUMS' $Folder)) }
    if ($sums -notmatch "([0-9a-f]{64})\s+\*?(hookpack-\d[\w.+-]*-$Target\.tar\.gz)") {
        throw "$download_url has no hookpack for $Target. Ask its operator for one, or build it from source with cargo."
    }
    $expected, $archive = $Matches[1], $Matches[2]
    $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath (Save-ReleaseFile $archive $Folder)).Hash.ToLower()
    if ($actual -ne $expected) {
        throw "$archive has the SHA-256 $actual, not $expected. It was damaged or altered, and nothing was installed."
    }
    $archive
}

function Expand-Binary([string] $Archive, [string] $Program, [string] $Folder) {
    $member = "$($Archive -replace '\.tar\.gz$')/$Program"
    # Relative names, because Git's tar takes a drive letter for a host.
    Push-Location -LiteralPath $Folder
    try { tar -xzf $Archive $member } finally { Pop-Location }
    if ($LASTEXITCODE) { throw "Cannot unpack $Program from $Archive. Nothing was installed." }
    [IO.Path]::Combine($Folder, $member)
}

# Windows will rename a program that a hook is running, but will not overwrite it.
function Move-Binary([string] $From, [string] $To) {
    if (-not [IO.File]::Exists($To)) { return [IO.File]::Move($From, $To) }
    $old = "$To.old"
    [IO.File]::Replace($From, $To, $old)
    Remove-Item -LiteralPath $old -ErrorAction Ignore
}

function Write-PathAdvice([string] $Binary, [string] $Folder, [bool] $OnWindows) {
    $found = Get-Command hookpack -CommandType Application -ErrorAction Ignore | Select-Object -First 1
    if (-not $found) {
        $where = if ($OnWindows) { 'under "Edit environment variables for your account"' } else { "in your shell's profile" }
        Write-Warning "$Folder is not on PATH, where Claude Code looks for hookpack. Add it $where, and open a new terminal."
    } elseif ([IO.Path]::GetFullPath($found.Source) -ne $Binary) {
        Write-Warning "Hooks will run $($found.Source) instead. Remove it, or put $Folder first on PATH."
    }
}

if ($env:HOOKPACK_DOWNLOAD_URL) { $download_url = $env:HOOKPACK_DOWNLOAD_URL }
if (-not $download_url) {
    throw "This copy of the installer does not know where hookpack's archives are. " +
        "Set HOOKPACK_DOWNLOAD_URL to the folder that holds them and SHA256SUMS, or use the copy at your registry's /install.ps1."
}
$onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
$target = Get-Target $onWindows
$program = if ($onWindows) { 'hookpack.exe' } else { 'hookpack' }
$folder = if ($env:HOOKPACK_INSTALL_DIR) { $env:HOOKPACK_INSTALL_DIR } else { [IO.Path]::Combine($HOME, '.local', 'bin') }
$folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)
$binary = [IO.Path]::Combine($folder, $program)

# Beside the binary, so that the last step is a rename.
$staging = [IO.Path]::Combine($folder, ".hookpack.$([guid]::NewGuid())")
try {
    $null = [IO.Directory]::CreateDirectory($staging)
} catch {
    throw "Cannot write to $folder. Set HOOKPACK_INSTALL_DIR to a folder of your own."
}
try {
    $fresh = Expand-Binary (Save-Archive $target $staging) $program $staging
    $version = & $fresh --version
    if ($LASTEXITCODE) { throw "The binary for $target does not run here. Nothing was installed." }
    Move-Binary $fresh $binary
} finally {
    Remove-Item -LiteralPath $staging -Recurse -Force
}
Write-Output "Installed $version at $binary"
Write-PathAdvice $binary $folder $onWindows
if ($registry_name) {
    & $binary registry add $registry_name $registry_url --key $registry_key --default
    if ($LASTEXITCODE) { throw "hookpack is installed, but the registry $registry_name was not added." }
}
Write-Output 'Next: run `hookpack init` in a project'
}
