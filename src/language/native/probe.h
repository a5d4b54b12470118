#ifdef __cplusplus
extern "C" {
#endif
extern int tritree_edit;
void tritree_step(int step);
#ifdef __cplusplus
}
#endif
